import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { orAbort } from '../../core/or-abort.ts';
import { type Closable, keeper } from '../../core/outside.ts';
import { accountsOf, type Reach } from '../accounts/access.ts';
import type { Account } from '../accounts/account.ts';
import { unlink } from './collections.ts';
import { addressOf } from './discover.ts';
import { ALL, markOf, NOTICE, record, STATUS, statusId } from './ledger.ts';
import type { Resource, Synced } from './resource.ts';

const FRESH_MS = 60_000;
/** How long a caller waits for a sync, which then goes on behind it. */
const PATIENCE_MS = { first: 20_000, stale: 5000, changed: 15_000, afterFailure: 2000 };
const MAX_CONFLICTS = 20;

export interface SyncOptions {
  /** `stale` does nothing where a sync has just been made. `changed` is for after a local change, which it sends at once. */
  when: 'stale' | 'changed' | 'now';
  signal?: AbortSignal;
  /** For a caller with nobody to tell: conflicts are kept for the next one. */
  quiet?: boolean;
}

/** Sentences for the user or the model. */
export interface SyncReport {
  /** Why what is stored here may be out of date, or has not reached the server yet. */
  problems: string[];
  conflicts: string[];
}

interface Run {
  /** Gives a problem where the sync itself broke. */
  done: Promise<string | undefined>;
  /** Until when a reader waits for it. */
  deadline: number;
}

/** One user's syncs in this process, one at a time for each key. */
class Runs implements Closable {
  readonly latest = new Map<string, Run>();
  readonly #waiting = new Map<string, Run>();
  readonly #stop = new AbortController();

  /** One that has not begun yet serves all who ask meanwhile. */
  add(key: string, deadline: number, work: (signal: AbortSignal) => Promise<void>): Run {
    const waiting = this.#waiting.get(key);
    if (waiting) return waiting;
    const before = this.latest.get(key);
    const done = Promise.resolve(before?.done)
      .then(() => {
        this.#waiting.delete(key);
        this.#stop.signal.throwIfAborted();
        return work(this.#stop.signal);
      })
      .then(() => undefined, messageOf)
      .finally(() => this.latest.get(key) === run && this.latest.delete(key));
    const run: Run = { done, deadline };
    this.latest.set(key, run);
    this.#waiting.set(key, run);
    return run;
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await Promise.all([...this.latest.values()].map(({ done }) => done));
  }
}

const RUNS = keeper(() => new Runs());

async function problemsOf<State extends Resource>(
  what: Synced<State>,
  account: Account,
  reach: Reach,
  { when, signal }: SyncOptions,
): Promise<string[]> {
  const { data, outside } = reach;
  const [shelf, id, runs] = [data.shelf(STATUS), statusId(what.protocol, account.id), outside.keep(RUNS)];
  const unfinished = `The account "${account.state.name}" has not finished syncing. What is shown may be out of date, and changes made here may not be on the server yet.`;
  const last = (await shelf.get(id))?.state;
  const isFresh =
    when === 'stale' &&
    last?.finished &&
    last.revision === account.revision &&
    Math.abs(Date.now() - last.startedAt) < FRESH_MS &&
    last.mark === (await markOf(data.shelf(what.items)));

  let run = when === 'stale' ? runs.latest.get(id) : undefined;
  let deadline = run?.deadline ?? 0;
  if (!run && !isFresh) {
    const usual = when === 'stale' ? PATIENCE_MS.stale : PATIENCE_MS.changed;
    const isSlow = last?.failed || (runs.latest.get(id)?.deadline ?? Number.POSITIVE_INFINITY) < Date.now();
    deadline = Date.now() + (last ? (isSlow ? PATIENCE_MS.afterFailure : usual) : PATIENCE_MS.first);
    run = runs.add(id, deadline, async (stop) => {
      const { syncAccount } = await import('./run.ts');
      await syncAccount(what, account, reach, { signal: stop, isForced: when === 'changed' });
    });
  }
  if (run) {
    const late = when === 'now' ? [] : [sleep(Math.max(0, deadline - Date.now()), unfinished, { ref: false })];
    const ended = run.done.then((why) => why && `The account "${account.state.name}" could not be synced: ${why}`);
    const waited = Promise.race([ended, ...late]);
    const problem = await (signal ? orAbort(waited, signal) : waited);
    if (problem) return [problem];
  }
  return (await shelf.get(id))?.state.problems ?? [];
}

/** Each is handed out once. */
async function takeConflicts({ data }: Reach, protocol: string): Promise<string[]> {
  const shelf = data.shelf(NOTICE);
  const taken: string[] = [];
  for (const { id, revision, state } of await shelf.list({ tag: protocol, limit: MAX_CONFLICTS }))
    if (await shelf.write(id, { revision, state: undefined })) taken.unshift(state.text);
  return taken;
}

/** Brings the user's synced collections and their items in step with their servers, both ways. A server's failure is reported, not thrown. */
export async function sync<State extends Resource>(
  what: Synced<State>,
  reach: Reach,
  options: SyncOptions,
): Promise<SyncReport> {
  const { data } = reach;
  const collections = await data.shelf(what.collections).list({ limit: ALL });
  const accounts = (await accountsOf(reach)).filter((account) => addressOf(what.protocol, account));
  for (const { id, state } of collections) {
    if (!state.remote || accounts.some((account) => account.id === state.remote?.account)) continue;
    await unlink(data, what.collections, id);
    await record(data.shelf(STATUS), statusId(what.protocol, state.remote.account), undefined);
  }
  if (accounts.length === 0) return { problems: [], conflicts: [] };
  const problems = await Promise.all(accounts.map((account) => problemsOf(what, account, reach, options)));
  return { problems: problems.flat(), conflicts: options.quiet ? [] : await takeConflicts(reach, what.protocol) };
}
