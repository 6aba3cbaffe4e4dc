import { messageOf } from '../../core/errors.ts';
import type { Item, Shelf } from '../../core/shelf.ts';
import { head } from '../../core/text.ts';
import type { User } from '../../core/user.ts';
import type { Services } from '../server/services.ts';
import { TryLater, Undeliverable } from './failure.ts';
import type { Outbox, Parcel } from './outbox.ts';
import { repeat } from './repeat.ts';

const LOOK_MS = 1000;
const ATTEMPT_MS = 60_000;
/** Longer than an attempt, so that only a dead process's parcel is taken over. */
const LEASE_MS = 90_000;
const LONGEST_WAIT_MS = 86_400_000;
/** For each user, so that one's dead server does not hold up another's. */
const AT_ONCE = 4;
const ATTEMPTS_KEPT = 12;

/** One attempt. What it returns, or the message of what it throws, goes into the log. `id` is the same each time. */
export type Send<Payload> = (
  payload: Payload,
  attempt: { user: User; id: string; signal: AbortSignal },
) => Promise<string | undefined>;

const inMs = (ms: number): string => new Date(Date.now() + ms).toISOString();

function waitAfter(error: unknown, planned: number | undefined): number | undefined {
  if (planned === undefined || error instanceof Undeliverable) return undefined;
  return error instanceof TryLater ? Math.min(Math.max(planned, error.afterMs), LONGEST_WAIT_MS) : planned;
}

/** Deletes all but the latest `keep` of those with a tag. */
export async function prune<State>(shelf: Shelf<State>, tag: string | undefined, keep: number): Promise<void> {
  for (const { id, revision } of await shelf.list({ tag, offset: keep, limit: 20 }))
    await shelf.write(id, { revision, state: undefined, forGood: true });
}

/** Sends every user's parcels as they come due. Any number of processes may do so at once. */
export function workOutbox<Payload>(
  services: Services,
  outbox: Outbox<Payload>,
  send: Send<Payload>,
): { stop(): Promise<void> } {
  const running = new Map<Promise<void>, string>();
  const report = (error: unknown): void =>
    services.log.error({ outbox: outbox.kind.name, error: messageOf(error) }, 'outbox failed');

  async function attempt(user: User, { id, revision, state }: Item<Parcel<Payload>>, stopping: AbortSignal) {
    const shelf = outbox.shelf(services.store.of(user.id).data(undefined));
    const settle = async (status: Parcel<Payload>['status'], note: string, dueAt?: string): Promise<void> => {
      const latest = { at: inMs(0), ok: status === 'sent', note: head(services.redactor().all(note), 500) };
      const attempts = [...state.attempts, latest].slice(-ATTEMPTS_KEPT);
      await shelf.write(id, { revision, state: { ...state, status, dueAt, attempts } });
      if (status !== 'waiting') await prune(shelf, status, outbox.keep);
    };
    const timeout = AbortSignal.timeout(ATTEMPT_MS);
    await send(state.payload, { user, id, signal: AbortSignal.any([stopping, timeout]) }).then(
      (note) => settle('sent', note ?? ''),
      async (error: unknown) => {
        if (stopping.aborted)
          return void (await shelf.write(id, {
            revision,
            state: { ...state, tries: state.tries - 1, dueAt: inMs(0) },
          }));
        const wait = waitAfter(error, outbox.delaysMs[state.tries - 1]);
        const note = timeout.aborted ? `No answer within ${ATTEMPT_MS / 1000} s.` : messageOf(error);
        return wait === undefined ? settle('failed', note) : settle('waiting', note, inMs(wait));
      },
    );
  }

  async function look(stopping: AbortSignal): Promise<void> {
    if ((await services.store.dueItems(outbox.kind, { by: new Date(), limit: 1 })).length === 0) return;
    for (const user of await services.store.users.list()) {
      const shelf = outbox.shelf(services.store.of(user.id).data(undefined));
      const limit = AT_ONCE - [...running.values()].filter((id) => id === user.id).length;
      for (const item of await shelf.list({ due: true, limit })) {
        if (stopping.aborted || (item.state.dueAt ?? '') > inMs(0)) break;
        const state = { ...item.state, tries: item.state.tries + 1, dueAt: inMs(LEASE_MS) };
        if (!(await shelf.write(item.id, { revision: item.revision, state }))) continue;
        const work: Promise<void> = attempt(user, { ...item, state, revision: item.revision + 1 }, stopping)
          .catch(report)
          .finally(() => {
            running.delete(work);
            looking.wake();
          });
        running.set(work, user.id);
      }
    }
  }

  const looking = repeat(LOOK_MS, look, report);
  outbox.wakers.add(looking.wake);
  return {
    async stop() {
      outbox.wakers.delete(looking.wake);
      await looking.stop();
      await Promise.all(running.keys());
    },
  };
}
