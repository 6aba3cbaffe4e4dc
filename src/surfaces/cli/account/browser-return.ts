import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { QuiverError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { note, print, warn } from '../terminal/screen.ts';
import { hasTty, withTty } from '../terminal/tty.ts';

const WAIT_MINUTES = 15;

/**
 * Sends the user to the address that `begin` gives, and waits until their browser comes back to a listener on loopback.
 * A browser on another machine cannot, so its last address may be pasted instead.
 */
export async function signInByBrowser(
  begin: (redirectUri: string) => Promise<string>,
): Promise<{ code: string; state: string; iss?: string }> {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const place = listener.address();
  // Providers ignore the port of an address on localhost, and Microsoft's form accepts no other name for it.
  const redirectUri = `http://localhost:${typeof place === 'object' ? place?.port : ''}/`;
  try {
    const url = await begin(redirectUri);
    const state = new URL(url).searchParams.get('state') ?? '';
    const returns = new EventTarget();
    let answer = new URLSearchParams();
    const take = (address: string): boolean => {
      const query = URL.canParse(address, redirectUri) ? new URL(address, redirectUri).searchParams : undefined;
      if (query?.get('state') !== state) return false;
      answer = query;
      return returns.dispatchEvent(new Event('return'));
    };
    listener.on('request', (request, response) => {
      const isOurs = take(request.url ?? '');
      response.writeHead(isOurs ? 200 : 404, { 'content-type': 'text/plain', connection: 'close' });
      response.end(isOurs ? 'You can close this tab, and go back to the terminal.' : 'Not found.');
    });
    const returned = once(returns, 'return', { signal: AbortSignal.timeout(WAIT_MINUTES * 60_000) }).catch(() => {
      throw new QuiverError(`Nobody signed in within ${WAIT_MINUTES} minutes.`);
    });
    note('Open this address and sign in:');
    print(url);
    await (hasTty() ? orPasted(returned, take) : returned);
    const code = answer.get('code');
    if (code) return { code, state, iss: answer.get('iss') ?? undefined };
    const why = answer.get('error_description') ?? answer.get('error') ?? 'no code came back';
    throw new QuiverError(`The sign-in was not completed (${oneLine(why, 300)}).`);
  } finally {
    // A browser may hold a spare connection open.
    listener.close();
    setImmediate(() => listener.closeAllConnections());
  }
}

function orPasted(returned: Promise<unknown>, take: (address: string) => boolean): Promise<unknown> {
  note('If the browser ends on a page that does not load, paste the address of that page here.');
  return withTty((tty) => {
    // As a terminal, since a line that the system buffers may be shorter than such an address.
    const lines = createInterface({ ...tty, terminal: true });
    lines.on('SIGINT', () => {
      lines.close();
      process.kill(process.pid, 'SIGINT');
    });
    lines.on('line', (line) => take(line.trim()) || warn('That is not the address that this sign-in ended on.'));
    return returned.finally(() => lines.close());
  });
}
