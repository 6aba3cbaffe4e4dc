import type { Bus } from '../core/bus.ts';
import { messageOf, QuiverError } from '../core/errors.ts';
import { type LoggedEvent, nextSeq, SessionEvent, type SessionLog } from '../core/event.ts';
import { conversationOf, extend } from '../core/rewind.ts';
import { isAlive, ownIdentity } from '../host/process-identity.ts';
import type { Database } from './database.ts';

/** How long a holder on another machine is believed after its last sign of life. */
const LEASE_MS = 30_000;

const leaseEnd = (): string => new Date(Date.now() + LEASE_MS).toISOString();

export async function readEvents(db: Database, userId: string, sessionId: string): Promise<LoggedEvent[]> {
  const rows = await db
    .selectFrom('events')
    .select(['seq', 'payload', 'created_at'])
    .where((where) => where.and({ session_id: sessionId, user_id: userId }))
    .orderBy('seq')
    .execute();
  return rows.map((row) => ({ seq: row.seq, at: row.created_at, ...SessionEvent.parse(JSON.parse(row.payload)) }));
}

/** Takes the session's lease and returns its number. */
async function takeLease(db: Database, userId: string, id: string): Promise<number> {
  const row = await db
    .selectFrom('sessions')
    .select(['lease', 'holder', 'held_until'])
    .where((where) => where.and({ id, user_id: userId }))
    .executeTakeFirst();
  if (!row) throw new QuiverError(`Session ${id} no longer exists.`);
  const busy = new QuiverError(`Session ${id} is running in another process. Wait for it to finish, or stop it.`);
  if (row.holder && (isAlive(row.holder) ?? (row.held_until ?? '') > new Date().toISOString())) throw busy;
  const { numUpdatedRows } = await db
    .updateTable('sessions')
    .set({ lease: row.lease + 1, holder: ownIdentity(), held_until: leaseEnd(), updated_at: new Date().toISOString() })
    .where((where) => where.and({ id, user_id: userId, lease: row.lease }))
    .executeTakeFirst();
  if (numUpdatedRows === 0n) throw busy;
  return row.lease + 1;
}

/** Makes the caller the session's one runner until it calls `release`. */
export async function holdSession(db: Database, bus: Bus, userId: string, id: string): Promise<SessionLog> {
  const lease = await takeLease(db, userId, id);
  const events = conversationOf(await readEvents(db, userId, id));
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
    extend(events, logged);
    bus.events.publish(id, logged);
  }

  let queue: Promise<unknown> = Promise.resolve();
  return {
    id,
    events,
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
    },
  };
}
