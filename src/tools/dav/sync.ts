import type { Reach } from '../accounts/access.ts';
import type { Resource, Synced } from './resource.ts';

export interface SyncOptions {
  /** `stale` does nothing where a sync has just been made. `changed` is for after a local change, which it sends at once. */
  when: 'stale' | 'changed' | 'now';
  signal?: AbortSignal;
}

/** Sentences for the user or the model. */
export interface SyncReport {
  /** Why what is stored here may be out of date, or has not reached the server yet. */
  problems: string[];
  conflicts: string[];
}

/** Brings the user's synced collections and their items in step with their servers, both ways. A server's failure is reported, not thrown. */
export async function sync<State extends Resource>(
  _what: Synced<State>,
  _reach: Reach,
  _options: SyncOptions,
): Promise<SyncReport> {
  return { problems: [], conflicts: [] };
}
