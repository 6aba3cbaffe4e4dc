/** One conversation with a server, from the handshake until it ends. Loading this loads the library. */
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import {
  Client,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import manifest from '../../../package.json' with { type: 'json' };
import { QuiverError } from '../../core/errors.ts';
import type { McpServer } from '../../core/mcp.ts';
import { once } from '../../core/once.ts';
import { orAbort } from '../../core/or-abort.ts';
import type { Outside } from '../../core/outside.ts';
import { watchedFetch } from './http.ts';
import { bearerFor, SignInNeeded } from './oauth/bearer.ts';
import { type Place, startProgram } from './program.ts';
import { getsRoot } from './roots.ts';
import { stdioTransport } from './stdio.ts';
import type { Watcher } from './watcher.ts';

export { listsOf } from './listing.ts';

export interface Session {
  client: Client;
  /** Aborts, with the cause as an error, once nothing more will be answered. */
  lost: AbortSignal;
  /** Whether `error` is the server turning a request away, before running it, for a session that it no longer knows. */
  isForgotten(error: unknown): boolean;
  close(): Promise<void>;
}

export interface SessionOptions extends Place, Pick<Watcher, 'printed'> {
  outside: Outside;
  listChanged(): void;
  /** Gives up the handshake. */
  signal: AbortSignal;
}

const GOODBYE_MS = 1000;

const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof SdkHttpError && statuses.includes(error.status);

export const wantsSignIn = (error: unknown): boolean =>
  error instanceof SignInNeeded || (error instanceof Error && wantsSignIn(error.cause));

async function shakeHands(
  mode: 'auto' | 'legacy',
  transportFor: (watcher: Watcher) => Transport,
  { root, printed, listChanged, signal }: SessionOptions & { root?: string },
): Promise<Session> {
  signal.throwIfAborted();
  const changes = { autoRefresh: false, debounceMs: 0, onChanged: listChanged };
  const client = new Client(
    { name: 'quiver', version: manifest.version },
    {
      capabilities: root ? { roots: {} } : {},
      versionNegotiation: { mode },
      listChanged: { tools: changes, resources: changes, prompts: changes },
    },
  );
  if (root) {
    client.setRequestHandler('roots/list', () => ({
      roots: [{ uri: pathToFileURL(root).href, name: basename(root) }],
    }));
  }
  const lost = new AbortController();
  const transport = transportFor({ printed, lost: (why) => lost.abort(new QuiverError(why)) });
  const close = once(async () => {
    if (transport instanceof StreamableHTTPClientTransport && !lost.signal.aborted)
      await Promise.race([transport.terminateSession().catch(() => undefined), sleep(GOODBYE_MS, 0, { ref: false })]);
    lost.abort(new QuiverError('it was stopped'));
    await transport.close();
  });
  try {
    await orAbort(client.connect(transport), AbortSignal.any([signal, lost.signal]));
  } catch (error) {
    await close();
    throw error;
  }
  const isForgotten = (error: unknown): boolean => transport.sessionId !== undefined && hasStatus(error, 400, 404);
  return { client, lost: lost.signal, isForgotten, close };
}

export async function openSession(server: McpServer, options: SessionOptions): Promise<Session> {
  const { address } = server;
  if ('command' in address) {
    const start = (watcher: Watcher): Transport => stdioTransport(startProgram(address, options), watcher);
    const rooted = { ...options, root: getsRoot(server) ? options.workspace : undefined };
    // Older programs exit or fall silent when asked for their versions, whereas a newer one refuses the old handshake.
    return shakeHands('legacy', start, rooted).catch((error: unknown) =>
      error instanceof ProtocolError ? shakeHands('auto', start, rooted) : Promise.reject(error),
    );
  }
  const url = new URL(address.url);
  const common = { authProvider: bearerFor(server, options.outside), requestInit: { headers: address.headers } };
  const streamable = (watcher: Watcher): Transport =>
    new StreamableHTTPClientTransport(url, { ...common, fetch: watchedFetch(watcher, { repliesByGet: false }) });
  const older = (watcher: Watcher): Transport =>
    new SSEClientTransport(url, { ...common, fetch: watchedFetch(watcher, { repliesByGet: true }) });
  return shakeHands('auto', streamable, options).catch((error: unknown) => {
    if (!hasStatus(error, 400, 404, 405)) throw error;
    return shakeHands('legacy', older, options).catch(() => Promise.reject(error));
  });
}
