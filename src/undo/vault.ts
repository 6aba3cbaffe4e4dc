import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { Journal } from '../core/undo.ts';
import type { Workspace } from '../core/workspace.ts';
import { lockFile } from '../host/file-lock.ts';
import { Manifest } from './manifest.ts';
import { type Objects, openObjects } from './objects.ts';

/** All that is kept for undoing changes to one workspace's files. */
export interface Vault {
  workspace: Workspace;
  journal: Journal;
  folder: string;
  /** Where the user finds what undo has replaced. */
  backups: string;
  objects: Objects;
  manifest: Manifest;
  /** Commands take turns in a workspace, or there would be no telling whose change is whose. Returns the release. */
  lock(signal: AbortSignal, onWait?: () => void): Promise<() => void>;
}

export function openVault(workspace: Workspace, journal: Journal, folder: string, backups: string): Vault {
  const objects = openObjects(join(folder, 'objects'));
  utimesSync(folder, new Date(), new Date());
  return {
    workspace,
    journal,
    folder,
    backups,
    objects,
    manifest: new Manifest(join(folder, 'manifest.json')),
    lock: (signal, onWait) => lockFile(join(folder, 'lock'), signal, onWait),
  };
}
