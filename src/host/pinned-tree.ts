/** Node's recursive operations go by name, and so follow a link that is laid in their way. These go step by step. */
import { constants } from 'node:fs';
import { chmod, copyFile, mkdir, readdir, readlink, rename, rmdir, symlink, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '../core/errors.ts';
import { inParent, pinned, pinnedFile, statPinned } from './pinned.ts';

const namesIn = (folder: string): Promise<string[]> => pinned(folder, (place) => readdir(place));

/** Returns the topmost folder that it had to make. */
export async function makeFolders(path: string, mode?: number): Promise<string | undefined> {
  const make = (): Promise<string | undefined> =>
    inParent(path, (place) => mkdir(place, { mode })).then(
      () => path,
      (error: unknown) => {
        if (codeOf(error) !== 'EEXIST' || !statPinned(path).isDirectory()) throw error;
        return undefined;
      },
    );
  try {
    return await make();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    const above = await makeFolders(dirname(path), mode);
    const made = await make();
    return above ?? made;
  }
}

export const move = (from: string, to: string): Promise<void> =>
  inParent(from, (source) => inParent(to, (target) => rename(source, target)));

export const setMode = (path: string, mode: number): Promise<void> => pinned(path, (place) => chmod(place, mode));

/** Removes whatever is at `path`, if anything. */
export async function removeTree(path: string): Promise<void> {
  try {
    if (!statPinned(path).isDirectory()) return await inParent(path, unlink);
    for (const name of await namesIn(path)) await removeTree(join(path, name));
    await inParent(path, rmdir);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

/** Copies folders, regular files and links, the links as they are. Nothing may be at `to`. */
export async function copyTree(from: string, to: string): Promise<void> {
  const stats = statPinned(from);
  if (stats.isSymbolicLink()) {
    const target = await inParent(from, (place) => readlink(place));
    await inParent(to, (place) => symlink(target, place));
  } else if (stats.isFile()) {
    await pinnedFile(from, (source) => inParent(to, (copy) => copyFile(source, copy, constants.COPYFILE_EXCL)));
  } else if (stats.isDirectory()) {
    await makeFolders(to, stats.mode | 0o700);
    for (const name of await namesIn(from)) await copyTree(join(from, name), join(to, name));
  }
}
