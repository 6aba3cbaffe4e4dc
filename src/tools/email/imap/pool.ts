import { Socket } from 'node:net';
import type { ImapFlow } from 'imapflow';
import { type Closable, keeper } from '../../../core/outside.ts';
import type { Reach } from '../../accounts/access.ts';
import type { MailAccount } from './accounts.ts';
import { connect, explained, SILENCE_MS } from './connect.ts';

/** For one account. Providers allow about ten, which the user's other programs share. */
const MAX_CONNECTIONS = 3;
const IDLE_MS = SILENCE_MS - 5000;
const PROBE_MS = 3000;

export type MailReach = Reach & { signal?: AbortSignal };

/** A connection that is the holder's alone until its work ends. */
export interface Link {
  client: ImapFlow;
  account: MailAccount;
  reach: MailReach;
}

interface Lane {
  idle: { client: ImapFlow; timer: NodeJS.Timeout }[];
  busy: number;
  waiting: (() => void)[];
}

const socketOf = (client: ImapFlow): Socket | undefined =>
  'socket' in client && client.socket instanceof Socket ? client.socket : undefined;

/** A server that restarted, or a network that changed, may have dropped the connection without a word. */
async function isAlive(client: ImapFlow): Promise<boolean> {
  if (!client.usable) return false;
  const timer = setTimeout(() => client.close(), PROBE_MS);
  await client.noop().catch(() => client.close());
  clearTimeout(timer);
  return client.usable;
}

class Pool implements Closable {
  readonly #lanes = new Map<string, Lane>();
  readonly #open = new Set<ImapFlow>();

  async use<Result>(account: MailAccount, reach: MailReach, work: (link: Link) => Promise<Result>): Promise<Result> {
    const { mail, login, auth } = account.state;
    const key = JSON.stringify([account.id, mail.imap, login, auth.kind === 'password' && auth.sealed]);
    const lane = this.#lanes.get(key) ?? { idle: [], busy: 0, waiting: [] };
    this.#lanes.set(key, lane);
    if (lane.busy < MAX_CONNECTIONS) lane.busy++;
    else await new Promise<void>((resolve) => lane.waiting.push(resolve));

    let client: ImapFlow | undefined;
    const stop = (): void => client?.close();
    reach.signal?.addEventListener('abort', stop);
    try {
      client = await this.#take(lane, account, reach);
      reach.signal?.throwIfAborted();
      return await work({ client, account, reach });
    } catch (error) {
      reach.signal?.throwIfAborted();
      throw explained(error, account);
    } finally {
      reach.signal?.removeEventListener('abort', stop);
      if (client?.usable) this.#park(lane, client);
      const next = lane.waiting.shift();
      if (next) next();
      else lane.busy--;
    }
  }

  async #take(lane: Lane, account: MailAccount, reach: Reach): Promise<ImapFlow> {
    for (let kept = lane.idle.pop(); kept; kept = lane.idle.pop()) {
      clearTimeout(kept.timer);
      socketOf(kept.client)?.ref();
      if (await isAlive(kept.client)) return kept.client;
    }
    const client = await connect(account, reach);
    this.#open.add(client);
    client.once('close', () => this.#open.delete(client));
    return client;
  }

  /** Neither the socket nor the timer keeps a command from exiting. */
  #park(lane: Lane, client: ImapFlow): void {
    socketOf(client)?.unref();
    lane.idle.push({ client, timer: setTimeout(() => client.close(), IDLE_MS).unref() });
  }

  async close(): Promise<void> {
    for (const client of this.#open) client.close();
  }
}

const POOL = keeper(() => new Pool());

/** Runs `work` once, on a live connection. `work` must not ask for another: with all of them taken it would wait for ever. */
export function withImap<Result>(
  account: MailAccount,
  reach: MailReach,
  work: (link: Link) => Promise<Result>,
): Promise<Result> {
  return reach.outside.keep(POOL).use(account, reach, work);
}
