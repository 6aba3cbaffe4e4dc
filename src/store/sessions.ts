import type { Bus } from '../core/bus.ts';
import type { LoggedEvent, SessionLog } from '../core/event.ts';
import { shortId } from '../core/ids.ts';
import { oneLine } from '../core/text.ts';
import type { Database } from './database.ts';
import { holdSession, readEvents } from './event-log.ts';
import type { Tables } from './tables.ts';

export interface SessionInfo {
  id: string;
  title: string;
  workspace: string;
  createdAt: string;
  updatedAt: string;
}

/** One user's sessions. */
export interface Sessions {
  create(options: { kind: Tables['sessions']['kind']; title: string; workspace: string }): Promise<string>;
  /** Conversations, latest first. */
  list(options: { workspace?: string; idPrefix?: string; limit: number }): Promise<SessionInfo[]>;
  exists(id: string): Promise<boolean>;
  choices(id: string): Promise<unknown>;
  setChoices(id: string, choices: unknown): Promise<void>;
  events(id: string): Promise<LoggedEvent[]>;
  hold(id: string): Promise<SessionLog>;
  /** Deletes the session with its events and blobs, unless it is running. */
  delete(id: string): Promise<void>;
}

const TITLE_LENGTH = 72;

export function sessionStore(db: Database, bus: Bus, userId: string): Sessions {
  const rowOf = (id: string) =>
    db
      .selectFrom('sessions')
      .select('choices')
      .where((where) => where.and({ id, user_id: userId }))
      .executeTakeFirst();
  return {
    async create({ kind, title, workspace }) {
      const id = shortId(8);
      const now = new Date().toISOString();
      const row = {
        id,
        user_id: userId,
        kind,
        title: oneLine(title, TITLE_LENGTH),
        workspace,
        choices: '{}',
        lease: 0,
      };
      await db
        .insertInto('sessions')
        .values({ ...row, created_at: now, updated_at: now })
        .execute();
      return id;
    },
    list({ workspace, idPrefix, limit }) {
      let query = db
        .selectFrom('sessions')
        .select(['id', 'title', 'workspace', 'created_at as createdAt', 'updated_at as updatedAt'])
        .where((where) => where.and({ user_id: userId, kind: 'conversation' }));
      if (workspace !== undefined) query = query.where('workspace', '=', workspace);
      if (idPrefix !== undefined) {
        query = query.where(({ fn, val }) => fn('substr', ['id', val(1), val(idPrefix.length)]), '=', idPrefix);
      }
      return query.orderBy('updated_at', 'desc').limit(limit).execute();
    },
    exists: async (id) => (await rowOf(id)) !== undefined,
    choices: async (id) => JSON.parse((await rowOf(id))?.choices ?? '{}'),
    async setChoices(id, choices) {
      const query = db.updateTable('sessions').set({ choices: JSON.stringify(choices) });
      await query.where((where) => where.and({ id, user_id: userId })).execute();
    },
    events: (id) => readEvents(db, userId, id),
    hold: (id) => holdSession(db, bus, userId, id),
    async delete(id) {
      const log = await holdSession(db, bus, userId, id);
      try {
        await db
          .deleteFrom('sessions')
          .where((where) => where.and({ id, user_id: userId }))
          .execute();
      } finally {
        await log.release();
      }
    },
  };
}
