import type { Grants } from '../core/grant.ts';
import { shortId } from '../core/ids.ts';
import type { Database } from './database.ts';

/** A session's grants are kept with it in `sessionDb`, which may be in memory; lasting ones in `lastingDb`. */
export function grantStore(sessionDb: Database, lastingDb: () => Promise<Database>, userId: string): Grants {
  const both = async (): Promise<Database[]> => [...new Set([await lastingDb(), sessionDb])];
  return {
    async add({ sessionId, ...grant }) {
      const row = {
        ...grant,
        id: shortId(6),
        user_id: userId,
        session_id: sessionId,
        created_at: new Date().toISOString(),
      };
      await (sessionId ? sessionDb : await lastingDb()).insertInto('grants').values(row).execute();
    },
    async list() {
      const lists = (await both()).map((db) =>
        db
          .selectFrom('grants')
          .select(['id', 'tool', 'rule', 'target', 'workspace', 'session_id as sessionId', 'created_at as createdAt'])
          .where('user_id', '=', userId)
          .orderBy('created_at')
          .execute(),
      );
      return (await Promise.all(lists)).flat();
    },
    async revoke(id) {
      const deletions = (await both()).map((db) =>
        db
          .deleteFrom('grants')
          .where((where) => where.and({ id, user_id: userId }))
          .executeTakeFirst(),
      );
      return (await Promise.all(deletions)).some(({ numDeletedRows }) => numDeletedRows > 0n);
    },
  };
}
