import type { BlobStore } from '../core/blobs.ts';
import type { Bus } from '../core/bus.ts';
import type { ModelFacts } from '../core/endpoint.ts';
import type { Grants } from '../core/grant.ts';
import type { Journal } from '../core/undo.ts';
import { blobStore } from './blobs.ts';
import { createLocalBus } from './bus.ts';
import { type Database, IN_MEMORY, openDatabase } from './database.ts';
import { grantStore } from './grants.ts';
import { journalStore } from './journal.ts';
import { modelFactStore } from './model-facts.ts';
import { type Sessions, sessionStore } from './sessions.ts';

/** All that is stored for one user, with the journal of one workspace. */
export interface Storage {
  bus: Bus;
  sessions: Sessions;
  blobs: BlobStore;
  grants: Grants;
  journal: Journal;
  modelFacts: ModelFacts;
  /** Deletes the undo steps, and the records of lone calls, from before `cutoff`. */
  forgetBefore(cutoff: Date): Promise<void>;
  close(): Promise<void>;
}

/** With `ephemeral`, sessions stay in memory, and the file is opened only when a grant or an undo step needs it. */
export async function openStorage(
  path: string,
  { userId, workspace, ephemeral }: { userId: string; workspace: string; ephemeral?: boolean },
): Promise<Storage> {
  const db = await openDatabase(ephemeral ? IN_MEMORY : path);
  let file: Promise<Database> | undefined = ephemeral ? undefined : Promise.resolve(db);
  const lasting = (): Promise<Database> => (file ??= openDatabase(path));
  const bus = createLocalBus();
  return {
    bus,
    sessions: sessionStore(db, bus, userId),
    blobs: blobStore(db, userId),
    grants: grantStore(db, lasting, userId),
    journal: journalStore(lasting, userId, workspace),
    modelFacts: modelFactStore(db, userId),
    async forgetBefore(cutoff) {
      const [store, time] = [await lasting(), cutoff.toISOString()];
      await store.deleteFrom('undo_steps').where('user_id', '=', userId).where('created_at', '<', time).execute();
      await store
        .deleteFrom('sessions')
        .where((where) => where.and({ user_id: userId, kind: 'call' }))
        .where('updated_at', '<', time)
        .execute();
    },
    async close() {
      for (const open of new Set([db, await file?.catch(() => undefined)])) await open?.destroy();
    },
  };
}
