import { setImmediate as breathe } from 'node:timers/promises';
import { oneLine } from '../core/text.ts';
import type { Database } from './database.ts';
import { readEvents } from './event-log.ts';
import type { TextIndex } from './text-index.ts';

export const CHAT = 'chat';
/** The passage that holds a session's title. The others are numbered by their events. */
const TITLE = 0;

/** Sessions are indexed when they are searched and not as they grow, so that a run pays nothing for it. */
async function catchUp(db: Database, index: TextIndex, userId: string): Promise<void> {
  const stale = await db
    .selectFrom('sessions')
    .select(['id', 'title', 'indexed_to'])
    .where((where) => where.and({ user_id: userId, kind: 'conversation' }))
    .where(({ or, eb, exists, selectFrom }) =>
      or([
        eb('indexed_to', 'is', null),
        exists(
          selectFrom('events')
            .select('seq')
            .whereRef('session_id', '=', 'sessions.id')
            .whereRef('seq', '>', 'indexed_to'),
        ),
      ]),
    )
    .execute();
  for (const { id, title, indexed_to } of stale) {
    const events = await readEvents(db, userId, id, { after: indexed_to ?? 0 });
    await index.put(CHAT, id, TITLE, title);
    for (const event of events) {
      const isSaid = event.type === 'input' || event.type === 'steer' || event.type === 'reply';
      if (isSaid && event.text) await index.put(CHAT, id, event.seq, event.text);
    }
    const { numUpdatedRows } = await db
      .updateTable('sessions')
      .set({ indexed_to: events.at(-1)?.seq ?? indexed_to ?? 0 })
      .where((where) => where.and({ id, title }))
      .executeTakeFirst();
    // It was deleted or renamed meanwhile.
    if (numUpdatedRows === 0n) await index.remove(CHAT, id);
    await breathe();
  }
}

/** The sessions whose title or one of whose messages has these words, best first. */
export async function searchSessions(
  db: Database,
  index: TextIndex,
  { userId, words, limit }: { userId: string; words: string; limit: number },
): Promise<{ id: string; excerpt?: string }[]> {
  await catchUp(db, index, userId);
  const hits = await index.search(CHAT, words, { limit });
  return hits.map(({ ref, part, excerpt }) => ({
    id: ref,
    excerpt: part === TITLE ? undefined : oneLine(excerpt, 160),
  }));
}
