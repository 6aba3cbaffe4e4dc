import type { Journal, RunRef } from '../core/undo.ts';
import type { Database } from './database.ts';

/** `database` is asked for at each use, so a run that changes nothing need not open it. */
export function journalStore(database: () => Promise<Database>, userId: string, workspace: string): Journal {
  const mine = { user_id: userId, workspace };
  const ofRun = ({ sessionId, run }: RunRef) => ({ ...mine, session_id: sessionId, run });
  return {
    async add(origin, kind, data) {
      const row = {
        ...ofRun(origin),
        kind,
        data: JSON.stringify(data),
        tried: 0,
        created_at: new Date().toISOString(),
      };
      return (await (await database()).insertInto('undo_steps').values(row).returning('id').executeTakeFirstOrThrow())
        .id;
    },
    async update(id, data) {
      const query = (await database()).updateTable('undo_steps').set({ data: JSON.stringify(data) });
      await query.where((where) => where.and({ ...mine, id })).execute();
    },
    async remove(id) {
      await (await database())
        .deleteFrom('undo_steps')
        .where((where) => where.and({ ...mine, id }))
        .execute();
    },
    async steps({ run, afterId = 0 }) {
      const rows = await (await database())
        .selectFrom('undo_steps')
        .select(['id', 'session_id as sessionId', 'run', 'kind', 'data', 'created_at as createdAt'])
        .where((where) => where.and(run ? ofRun(run) : mine))
        .where('id', '>', afterId)
        .orderBy('id')
        .execute();
      return rows.map((row) => ({ ...row, data: JSON.parse(row.data) }));
    },
    async runs() {
      const rows = await (await database())
        .selectFrom('undo_steps')
        .select(({ fn }) => [
          'session_id as sessionId',
          'run',
          fn.min('tried').as('tried'),
          fn.max('created_at').as('at'),
        ])
        .where((where) => where.and(mine))
        .groupBy(['session_id', 'run'])
        .orderBy(({ fn }) => fn.max('id'), 'desc')
        .execute();
      return rows.map((row) => ({ ...row, tried: row.tried === 1 }));
    },
    async markTried(run) {
      const query = (await database()).updateTable('undo_steps').set({ tried: 1 });
      await query.where((where) => where.and(ofRun(run))).execute();
    },
    async forget(run) {
      await (await database())
        .deleteFrom('undo_steps')
        .where((where) => where.and(ofRun(run)))
        .execute();
    },
  };
}
