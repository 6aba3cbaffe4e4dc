import { sql } from 'kysely';
import type { Database } from './database.ts';

/**
 * All or nothing. `work` must use only the connection that it is given. Kysely's own transaction takes SQLite's write
 * lock too late to wait for another process.
 */
export function inTransaction<Result>(db: Database, work: (connection: Database) => Promise<Result>): Promise<Result> {
  return db.connection().execute(async (connection) => {
    await sql`begin immediate`.execute(connection);
    try {
      const result = await work(connection);
      await sql`commit`.execute(connection);
      return result;
    } catch (error) {
      // After some failures, such as a full disk, SQLite has already rolled back.
      await sql`rollback`.execute(connection).catch(() => undefined);
      throw error;
    }
  });
}
