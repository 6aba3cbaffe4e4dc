import type { BlobStore } from '../core/blobs.ts';
import { shortId } from '../core/ids.ts';
import type { Database } from './database.ts';

export function blobStore(db: Database, userId: string): BlobStore {
  return {
    async put(sessionId, content) {
      const id = `a${shortId(6)}`;
      await db.insertInto('blobs').values({ id, session_id: sessionId, user_id: userId, content }).execute();
      return id;
    },
    async get(sessionId, id) {
      const row = await db
        .selectFrom('blobs')
        .select('content')
        .where((where) => where.and({ id, session_id: sessionId, user_id: userId }))
        .executeTakeFirst();
      return row?.content;
    },
  };
}
