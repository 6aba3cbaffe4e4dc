import type { FetchMessageObject, FetchQueryObject } from 'imapflow';
import type { Link } from './pool.ts';
import { searchUids } from './write.ts';

/** Keeps a command within the line that servers accept. */
const UIDS_A_COMMAND = 500;
const SPARE = 30;
/** How many old messages may have been put back on top of the latest without hiding them. */
const HORIZON = 5000;
const DAY_MS = 86_400_000;

export function chunks<Entry>(entries: Entry[], size = UIDS_A_COMMAND): Entry[][] {
  return Array.from({ length: Math.ceil(entries.length / size) }, (_, n) => entries.slice(n * size, (n + 1) * size));
}

/** From the open folder. What is no longer there is left out, and so is news of other messages that the server slips in. */
export async function fetchUids(link: Link, uids: number[], query: FetchQueryObject): Promise<FetchMessageObject[]> {
  const found = new Map<number, FetchMessageObject>();
  for (const some of chunks(uids))
    for (const it of await link.client.fetchAll(some, query, { uid: true }))
      found.set(it.uid, { ...found.get(it.uid), ...it });
  return uids.flatMap((uid) => found.get(uid) ?? []);
}

export interface Dated {
  uid: number;
  received: number;
}

export const latestFirst = (a: Dated, b: Dated): number => b.received - a.received || b.uid - a.uid;

/**
 * The `wanted` latest of `uids`, which are in the open folder and lowest first. UIDs mostly follow arrival, but an old
 * message that is moved gets a high one. So this reads dates from the top down, until going further changes nothing.
 */
export async function latestOf(link: Link, uids: number[], wanted: number): Promise<Dated[]> {
  let rest = uids.slice(-(wanted + HORIZON));
  let best: Dated[] = [];
  for (let step = wanted + SPARE; rest.length > 0; step *= 2) {
    const fetched = await fetchUids(link, rest.splice(-step), { internalDate: true });
    const dated = fetched.map(({ uid, internalDate }) => ({
      uid,
      received: new Date(internalDate ?? 0).getTime() || 0,
    }));
    const last = best[wanted - 1];
    best = [...best, ...dated].sort(latestFirst).slice(0, wanted);
    const cutoff = best[wanted - 1];
    if (rest.length === 0 || (last && cutoff === last)) break;
    if (!cutoff) continue;
    // A server may compare whole days, in a zone of its own.
    const since = new Date(cutoff.received - DAY_MS);
    const recent = new Set(await searchUids(link, { uid: `${rest[0]}:${rest.at(-1)}`, since }));
    rest = rest.filter((uid) => recent.has(uid));
  }
  return best;
}
