/** Which servers are asked for their lists at the start of a run, and for how long. */
import type { Connection } from './connection.ts';

const FIRST_WAIT_MS = 10_000;
/** A server that failed at once is likely to answer at once too, one way or the other. */
const RETRY_WAIT_MS = 1500;
const RETRY_AFTER_MS = 60_000;
const STALE_AFTER_MS = 24 * 3_600_000;

/** How long to wait for the server, or undefined where it is not to be asked at all. */
function patienceFor({ memo }: Connection): number | undefined {
  const { lists, listedAt = 0, triedAt = 0, failure } = memo.read();
  if (!lists && !failure) return FIRST_WAIT_MS;
  if (Date.now() - triedAt < RETRY_AFTER_MS) return undefined;
  if (!lists) return failure?.kind === 'silence' ? 0 : RETRY_WAIT_MS;
  return failure || Date.now() - listedAt > STALE_AFTER_MS ? 0 : undefined;
}

/** Sees to it that the server's lists are known, if that can be done soon. A slow server goes on starting meanwhile. */
export async function discover(connection: Connection, workspace: string): Promise<void> {
  const patience = patienceFor(connection);
  if (patience === undefined) return;
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((resolve) => {
    timer = setTimeout(resolve, patience);
  });
  await Promise.race([connection.connect(workspace), late]);
  clearTimeout(timer);
  const { lists, failure } = connection.memo.read();
  if (!lists && !failure)
    connection.memo.update({ failure: { kind: 'silence', message: `no answer within ${FIRST_WAIT_MS / 1000} s` } });
}

/** What the user should know of a server that failed when it was last tried. */
export function warningOf({ memo, server }: Connection): string | undefined {
  const { lists, failure } = memo.read();
  if (!failure) return undefined;
  const what = lists ? 'failed when it was last tried' : 'is left out';
  const command = `quiver mcp ${failure.kind === 'sign_in' ? 'login' : 'test'} ${JSON.stringify(server.name)}`;
  return `The MCP server ${server.name} ${what} (${failure.message}). See Settings → MCP servers, or run: ${command}`;
}
