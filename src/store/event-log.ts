import type { Bus } from '../core/bus.ts';
import { messageOf, QuiverError } from '../core/errors.ts';
import { type LoggedEvent, nextSeq, SessionEvent, type SessionLog } from '../core/event.ts';
import { conversationOf, extend } from '../core/rewind.ts';
import type { Database } from './database.ts';
import { LEASE_MS, leaseEnd, takeLease } from './lease.ts';
import { deliverPosts } from './posts.ts';

/** In events. It bounds the search for the plan. */
const PLAN_LASTS = 5000;

/** Both ends are left out. With `last`, only that many of the latest events that fit. */
export interface EventRange {
  after?: number;
  before?: number;
  types?: SessionEvent['type'][];
  last?: number;
}

export async function readEvents(
  db: Database,
  userId: string,
  sessionId: string,
  { after = 0, before, types, last }: EventRange = {},
): Promise<LoggedEvent[]> {
  let query = db
    .selectFrom('events')
    .select(['seq', 'payload', 'created_at'])
    .where((where) => where.and({ session_id: sessionId, user_id: userId }))
    .where('seq', '>', after);
  if (before !== undefined) query = query.where('seq', '<', before);
  if (types) query = query.where('type', 'in', types);
  if (last !== undefined) query = query.limit(last);
  const rows = (await query.orderBy('seq', 'desc').execute()).reverse();
  return rows.map((row) => ({ seq: row.seq, at: row.created_at, ...SessionEvent.parse(JSON.parse(row.payload)) }));
}

/** A result is never parted from its call, by which an echoed link is known for one. The last event is always there. */
async function readRecent(db: Database, userId: string, id: string, last: number): Promise<LoggedEvent[]> {
  const latest = await readEvents(db, userId, id, { last });
  if (latest.length < last) return latest;
  const recent = latest.slice(latest.findIndex(({ type }) => type === 'input'));
  const before = recent[0]?.seq;
  return [
    ...(await readEvents(db, userId, id, { before: 2, types: ['origin'] })),
    ...(await readEvents(db, userId, id, { before, after: (before ?? 0) - PLAN_LASTS, types: ['plan'], last: 1 })),
    ...recent,
  ];
}

/** Makes the caller the session's one runner until it calls `release`. */
export async function holdSession(
  db: Database,
  bus: Bus,
  userId: string,
  id: string,
  recent?: number,
): Promise<SessionLog> {
  await deliverPosts(db, bus, userId, id);
  const lease = await takeLease(db, userId, id);
  const history = await (recent ? readRecent(db, userId, id, recent) : readEvents(db, userId, id));
  const events = conversationOf(history);
  const mine = { id, user_id: userId, lease };
  const held = db.updateTable('sessions').where((where) => where.and(mine));
  // A renewal that fails costs nothing by itself: every append checks the lease.
  const renew = (): unknown =>
    held
      .set({ held_until: leaseEnd() })
      .execute()
      .catch(() => undefined);
  const heartbeat = setInterval(renew, LEASE_MS / 3).unref();

  async function store(event: SessionEvent): Promise<void> {
    const logged = { seq: nextSeq(events), at: new Date().toISOString(), ...event };
    const { numInsertedOrUpdatedRows } = await db
      .insertInto('events')
      .columns(['session_id', 'user_id', 'seq', 'type', 'payload', 'created_at'])
      .expression(
        db
          .selectFrom('sessions')
          .select(({ val }) => [
            'id',
            'user_id',
            val(logged.seq).as('seq'),
            val(event.type).as('type'),
            val(JSON.stringify(event)).as('payload'),
            val(logged.at).as('created_at'),
          ])
          .where((where) => where.and(mine)),
      )
      .executeTakeFirst()
      .catch((error: unknown) => {
        throw new QuiverError(`Cannot save the session: ${messageOf(error)}.`, { cause: error });
      });
    if (numInsertedOrUpdatedRows === 0n) throw new QuiverError(`Another process has taken over session ${id}.`);
    if (event.type === 'input' && !event.scheduled)
      await held.set({ kind: 'conversation' }).where('kind', '=', 'scheduled').execute();
    history.push(logged);
    extend(events, logged);
    bus.events.publish(id, logged);
  }

  let queue: Promise<unknown> = Promise.resolve();
  return {
    id,
    events,
    history,
    append(event) {
      const stored = queue.then(() => store(event));
      queue = stored.catch(() => undefined);
      return stored;
    },
    show: (delta) => bus.events.publish(id, { type: 'delta', after: nextSeq(events) - 1, ...delta }),
    async release() {
      clearInterval(heartbeat);
      await queue;
      await held.set({ holder: null, held_until: null, updated_at: new Date().toISOString() }).execute();
      await deliverPosts(db, bus, userId, id);
    },
  };
}
