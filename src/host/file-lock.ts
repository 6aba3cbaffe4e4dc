import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import { messageOf } from '../core/errors.ts';

const RETRY_MS = 40;
const TRIES_BEFORE_NOTICE = 12;

/**
 * Waits for the lock on `path` and returns the function that releases it. Node has no `flock`, so this is SQLite's
 * lock on an empty file, which the system releases when its holder dies.
 */
export async function lockFile(path: string, signal: AbortSignal, onWait?: () => void): Promise<() => void> {
  for (let tries = 1; ; tries++) {
    signal.throwIfAborted();
    const file = new DatabaseSync(path);
    try {
      file.exec('pragma journal_mode = memory; begin immediate');
      return () => file.close();
    } catch (error) {
      file.close();
      if (!messageOf(error).includes('locked')) throw error;
    }
    if (tries === TRIES_BEFORE_NOTICE) onWait?.();
    await sleep(RETRY_MS);
  }
}
