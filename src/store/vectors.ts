import { sql } from 'kysely';
import { dot, unit } from '../core/vector.ts';
import { type Database, loadVectorFunctions } from './database.ts';
import type { ItemRow } from './tables.ts';
import { inTransaction } from './transaction.ts';

/** The vectors that one model made of one user's items of one kind. No other model's are ever read. */
export interface Vectors {
  /** How many items have none. */
  pending(): Promise<number>;
  /** Items that have none, latest first. */
  missing(limit: number): Promise<ItemRow[]>;
  /** An item that has changed since it was read is passed over. */
  put(entries: { row: ItemRow; vector: Float32Array }[]): Promise<void>;
  /** Drops them all if the model gave another vector for the same probe before, and so is not the same model. */
  dropUnless(probe: Float32Array): Promise<void>;
  sample(limit: number): Promise<Float32Array[]>;
  nearest(direction: Float32Array, limit: number): Promise<{ row: ItemRow; vector: Float32Array }[]>;
}

/** Other hardware or another quantisation of one model stays above this. */
const SAME_MODEL = 0.95;

export const isSameVector = (a: Float32Array, b: Float32Array): boolean =>
  a.length === b.length && dot(a, b) > SAME_MODEL;

/** A byte for each dimension. That moves a cosine by about a thousandth, and leaves a quarter as much to scan. */
function packed(vector: Float32Array): Uint8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return new Uint8Array(new Int8Array(vector.map((value) => Math.round((127 * value) / largest))).buffer);
}

const unpacked = (bytes: Uint8Array): Float32Array =>
  unit(new Float32Array(new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length)));

export function vectorsOf(db: Database, user_id: string, kind: string, model: string): Vectors {
  const key = { user_id, kind, model };
  const mine = db.selectFrom('item_vectors').where((where) => where.and(key));
  const items = db.selectFrom('items').where((where) => where.and({ user_id, kind }));
  return {
    async pending() {
      const all = await items.select(({ fn }) => fn.countAll<number>().as('count')).executeTakeFirstOrThrow();
      const done = await mine.select(({ fn }) => fn.countAll<number>().as('count')).executeTakeFirstOrThrow();
      return Math.max(0, all.count - done.count);
    },
    missing: (limit) =>
      items
        .selectAll()
        .where(({ not, exists }) => not(exists(mine.select('id').where('id', '=', sql.ref<string>('items.id')))))
        .orderBy('pinned', 'desc')
        .orderBy('updated_at', 'desc')
        .limit(limit)
        .execute(),
    put: (entries) =>
      inTransaction(db, async (connection) => {
        for (const { row, vector } of entries) {
          await sql`
            insert or replace into item_vectors (user_id, kind, id, model, vector)
            select user_id, kind, id, ${model}, ${packed(vector)} from items
            where user_id = ${user_id} and kind = ${kind} and id = ${row.id} and state = ${row.state}`.execute(
            connection,
          );
        }
      }),
    async dropUnless(probe) {
      const known = await db
        .selectFrom('vector_probes')
        .select('vector')
        .where((where) => where.and(key))
        .executeTakeFirst();
      if (known && isSameVector(unpacked(known.vector), probe)) return;
      await inTransaction(db, async (connection) => {
        await connection
          .deleteFrom('item_vectors')
          .where((where) => where.and(key))
          .execute();
        await connection
          .replaceInto('vector_probes')
          .values({ ...key, vector: packed(probe) })
          .execute();
      });
    },
    async sample(limit) {
      // Ids are random, so the first few are a fair sample.
      return (await mine.select('vector').orderBy('id').limit(limit).execute()).map(({ vector }) => unpacked(vector));
    },
    async nearest(direction, limit) {
      await loadVectorFunctions(db);
      const { rows } = await sql<ItemRow & { vector: Uint8Array }>`
        with near as (
          select rowid as place from item_vectors indexed by item_vectors_by_model
          where user_id = ${user_id} and kind = ${kind} and model = ${model}
          order by vec_distance_cosine(vec_int8(vector), vec_int8(${packed(direction)})) nulls last limit ${limit}
        )
        select items.*, vector from near
        cross join item_vectors on item_vectors.rowid = near.place
        cross join items using (user_id, kind, id)`.execute(db);
      return rows.map((row) => ({ row, vector: unpacked(row.vector) }));
    },
  };
}
