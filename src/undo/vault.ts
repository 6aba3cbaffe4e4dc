import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { Journal } from '../core/undo.ts';
import type { Workspace } from '../core/workspace.ts';
import { lockFile } from '../host/file-lock.ts';
import { Manifest } from './manifest.ts';
import { type Objects, openObjects } from './objects.ts';

/** Enough to save a workspace's files and put them back. */
export interface Shelter {
  workspace: Workspace;
  /** Where the user finds what undo has replaced. */
  backups: string;
  objects: Objects;
}

/** All that is kept for undoing changes to one workspace's files. */
export interface Vault extends Shelter {
  journal: Journal;
  folder: string;
  /** The folder of the user's jobs. */
  jobs: string;
  manifest: Manifest;
  /** Commands take turns in a workspace, or there would be no telling whose change is whose. Returns the release. */
  lock(signal: AbortSignal, onWait?: () => void): Promise<() => void>;
}

export function openShelter(workspace: Workspace, folder: string, backups: string): Shelter {
  return { workspace, backups, objects: openObjects(join(folder, 'objects')) };
}

export function openVault(
  workspace: Workspace,
  journal: Journal,
  folder: string,
  backups: string,
  jobs: string,
): Vault {
  const shelter = openShelter(workspace, folder, backups);
  utimesSync(folder, new Date(), new Date());
  return {
    ...shelter,
    journal,
    folder,
    jobs,
    manifest: new Manifest(join(folder, 'manifest.json')),
    lock: (signal, onWait) => lockFile(join(folder, 'lock'), signal, onWait),
  };
}
