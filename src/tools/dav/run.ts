import { QuiverError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { fetchFor, type Reach } from '../accounts/access.ts';
import type { Account } from '../accounts/account.ts';
import { type Linked, linkCollections } from './collections.ts';
import { addressOf, findHomes, listCollections } from './discover.ts';
import { withLease } from './lease.ts';
import { ALL, ENTRY, markOf, record, STATUS, type Status, statusId } from './ledger.ts';
import type { Pass } from './pass.ts';
import { decodeSeen, encodeSeen, pendingIn, type Seen } from './pending.ts';
import { pull } from './pull.ts';
import { push } from './push.ts';
import { Refused } from './request.ts';
import type { Resource, Synced } from './resource.ts';

/** A conflict met while sending leaves more to send. */
const MAX_ROUNDS = 3;
const MAX_PROBLEMS = 5;
const SEEN = 'seen';

type Start<State extends Resource> = Omit<Pass<State>, 'claim'>;

/** Gives what was seen, unless there was no need to look. `status` is filled in on the way. */
async function exchange<State extends Resource>(
  start: Start<State>,
  linked: Linked[],
  status: Status,
  { lastSeen, isAllSent }: { lastSeen(): Promise<Seen>; isAllSent: boolean },
): Promise<Seen | undefined> {
  const ids = new Set(linked.map(({ id }) => id));
  let seen: Seen | undefined;
  let unsent: Map<string, string> | undefined;
  async function pending(): ReturnType<typeof pendingIn<State>> {
    seen ??= await lastSeen();
    return pendingIn(pass, ids, seen);
  }
  const pass: Pass<State> = {
    ...start,
    async claim(collection, uid) {
      unsent ??= new Map(
        (await pending()).writes
          .filter(({ item, entry }) => !entry && item.state.uid)
          .map(({ item: { id, state } }) => [`${state.collection} ${state.uid}`, id]),
      );
      const id = unsent.get(`${collection} ${uid}`);
      unsent.delete(`${collection} ${uid}`);
      return id;
    },
  };

  const folders = new Map<string, string>();
  for (const collection of linked) {
    try {
      await pull(pass, collection);
      folders.set(collection.id, collection.remote.url);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      pass.problems.push(`"${collection.remote.name}" could not be synced. ${error.message}`);
    }
  }
  if (pass.touched.size === 0 && isAllSent) {
    status.allSent = true;
    return seen;
  }

  const refused = new Set<string>();
  for (let round = 0; ; round++) {
    status.mark = await markOf(pass.items);
    const left = await pending();
    const waiting = left.removals.length + left.writes.length;
    status.allSent = waiting === 0;
    if (waiting === 0) return seen;
    if (round === MAX_ROUNDS) {
      if (refused.size === 0) pass.problems.push(`${plural(waiting, 'change')} made here will be sent later.`);
      return seen;
    }
    await push(pass, left, folders, refused);
  }
}

async function runPass<State extends Resource>(
  start: Start<State>,
  account: Account,
  isForced: boolean,
): Promise<void> {
  const { what, data, link, items, entries, problems } = start;
  const [shelf, id] = [data.shelf(STATUS), statusId(what.protocol, account.id)];
  const last = (await shelf.get(id))?.state;
  const status: Status = {
    ...{ startedAt: Date.now(), finished: false, failed: false, problems: [], allSent: false },
    revision: account.revision,
    homes: last?.revision === account.revision && !last.failed ? last.homes : [],
    mark: await markOf(items),
  };
  await record(shelf, id, { ...status, failed: last?.failed ?? false, problems: last?.problems ?? [] });

  let seen: Seen | undefined;
  let hasAnswered = false;
  try {
    const address = addressOf(what.protocol, account) ?? '';
    if (status.homes.length === 0) status.homes = await findHomes(what.protocol, link, address);
    const remotes = await listCollections(what.protocol, link, status.homes);
    hasAnswered = true;
    const linked = await linkCollections(data, what, account, remotes);
    // What was seen does not hold after a sync that broke off, nor for a collection that is newly linked.
    const isSound = last?.finished === true && !last.failed && !linked.some(({ isNew }) => isNew);
    async function lastSeen(): Promise<Seen> {
      if (isSound) return decodeSeen(await shelf.part(id, SEEN));
      const all = await Promise.all(linked.map((it) => entries.list({ tag: it.id, limit: ALL })));
      return new Map(all.flat().flatMap(({ state }) => (state.item ? [[state.item, '']] : [])));
    }
    const isAllSent = isSound && !isForced && last.allSent && last.mark === status.mark;
    seen = await exchange(start, linked, status, { lastSeen, isAllSent });
  } catch (error) {
    // A command that gave up on a silent server notes that, so that the next one does not wait again.
    const isSilent = link.signal?.aborted && !hasAnswered;
    if (!(error instanceof QuiverError) && !isSilent) throw error;
    const why = error instanceof QuiverError ? error.message : 'The server did not answer in time.';
    status.failed = true;
    problems.unshift(
      `The account "${account.state.name}" could not be synced. ${why} What is shown may be out of date, and changes made here will be sent later.`,
    );
  }
  const more = problems.splice(MAX_PROBLEMS).length;
  if (more > 0) problems.push(`And ${plural(more, 'more problem')} in syncing "${account.state.name}".`);
  await shelf.write(id, {
    revision: (await shelf.get(id))?.revision,
    state: { ...status, finished: true, problems },
    parts: seen && [{ key: SEEN, meta: null, content: encodeSeen(seen) }],
  });
}

/** Syncs one account, and leaves the outcome in its status. `isForced` looks for local changes even where none shows. */
export function syncAccount<State extends Resource>(
  what: Synced<State>,
  account: Account,
  reach: Reach,
  { signal, isForced }: { signal: AbortSignal; isForced: boolean },
): Promise<void> {
  const { data } = reach;
  const start: Start<State> = {
    ...{ what, data, items: data.shelf(what.items), entries: data.shelf(ENTRY) },
    link: { fetch: fetchFor(account, reach), signal },
    problems: [],
    touched: new Set(),
  };
  return withLease(data, statusId(what.protocol, account.id), signal, () => runPass(start, account, isForced));
}
