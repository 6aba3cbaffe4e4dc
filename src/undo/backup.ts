import { link, mkdir, realpath, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { inParent, statPinned } from '../host/pinned.ts';
import { copyTree, makeFolders } from '../host/pinned-tree.ts';
import type { Shelter } from './vault.ts';

export interface Backup {
  /** Undefined until something has been kept. */
  readonly folder: string | undefined;
  /** Keeps what `path` holds. The caller must then remove or replace it, and never write into it. */
  keep(path: string): Promise<void>;
  keepText(name: string, text: string): Promise<void>;
}

/** A folder where the user can find what Quiver is about to take out of the workspace. */
export function startBackup({ backups, workspace }: Shelter): Backup {
  const place = join(backups, new Date().toISOString().replaceAll(':', '-'));
  let used = false;
  return {
    get folder() {
      return used ? place : undefined;
    },
    async keepText(name, text) {
      await mkdir(place, { recursive: true, mode: 0o700 });
      used = true;
      await writeFile(join(place, name), text);
    },
    async keep(path) {
      await mkdir(place, { recursive: true, mode: 0o700 });
      used = true;
      const copy = join(await realpath(place), workspace.show(path));
      await makeFolders(dirname(copy), 0o700);
      const stats = statPinned(path);
      const copyIt = (): Promise<void> => copyTree(path, copy);
      const linkIt = (): Promise<void> => inParent(path, (from) => inParent(copy, (to) => link(from, to)));
      // A hard link costs no time or disk, where the file system allows one.
      await (stats.isFile() && stats.nlink === 1 ? linkIt().catch(copyIt) : copyIt());
    },
  };
}
