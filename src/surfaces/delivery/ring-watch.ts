import { setImmediate as breathe } from 'node:timers/promises';
import type { Destination } from '../../core/delivery.ts';
import type { Reminding, Ring } from '../../core/reminder.ts';
import type { UserData } from '../../core/shelf.ts';

const MINUTE_MS = 60_000;
const RELIST_MS = 30_000;
const AHEAD_MS = 86_400_000;

export type Due = Ring & { destination: Destination };

/** Gives each item's latest ring after `from` and up to `now`, as the item is at that moment. It may give one again. */
export type RingWatch = (data: UserData, from: number, now: number) => Promise<Due[]>;

/** For one user in one zone. It remembers when each item next needs a look, so a look in between reads none of them. */
export function ringWatch<State>(what: Reminding<State>, home: string, onError: (error: unknown) => void): RingWatch {
  let known = new Map<string, { revision: number; lookAt: number }>();
  let [mark, listedAt] = ['', 0];
  return async (data, from, now) => {
    const shelf = data.shelf(what.kind);
    const [latest] = await shelf.list({ limit: 1 });
    const newMark = `${latest?.id} ${latest?.revision} ${await shelf.count()}`;
    // The mark misses an edit behind a pinned item, or one that keeps an old time.
    if (newMark !== mark || Math.abs(now - listedAt) > RELIST_MS) {
      const before = known;
      known = new Map(
        (await shelf.revisions()).map(({ id, revision }) => {
          const entry = before.get(id);
          return [id, entry?.revision === revision ? entry : { revision, lookAt: 0 }];
        }),
      );
      [mark, listedAt] = [newMark, now];
    }
    const due: Due[] = [];
    for (const [id, entry] of known) {
      if (entry.lookAt > now) continue;
      entry.lookAt = now + MINUTE_MS;
      await breathe();
      try {
        const item = await shelf.get(id);
        if (!item || what.isSilent(item, from)) {
          entry.lookAt = Infinity;
          continue;
        }
        const ring = what.ringsOf(item, from, now, home).at(-1);
        if (ring) due.push({ ...ring, destination: await what.destinationOf(item, data) });
        entry.lookAt = what.ringsOf(item, now, now + AHEAD_MS, home)[0]?.at ?? now + AHEAD_MS;
      } catch (error) {
        onError(error);
      }
    }
    return due;
  };
}
