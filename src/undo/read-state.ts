import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { inParentSync, pinnedFile } from '../host/pinned.ts';
import { existing } from '../host/programs.ts';
import { type State, UNKNOWN } from './state.ts';

/** Gives the hash of a file's content, and perhaps keeps the content. */
export type Hasher = (path: string, size: number) => Promise<string>;

export async function stateFrom(path: string, stats: Stats, hasher: Hasher): Promise<State> {
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: 'folder', mode };
  if (stats.isSymbolicLink()) return { kind: 'link', target: inParentSync(path, (link) => readlinkSync(link)) };
  if (!stats.isFile()) return UNKNOWN;
  return {
    kind: 'file',
    hash: await pinnedFile(path, (file) => hasher(file, stats.size)),
    mode,
    size: stats.size,
    mtime: stats.mtimeMs,
  };
}

/** Whether `path` lies in a folder that is reached through no link. */
export function hasRealParent(path: string): boolean {
  const parent = dirname(path);
  return existing(parent) === parent && lstatSync(parent).isDirectory();
}

/** What `path` itself holds. Where a link has taken the place of one of its folders, that is nothing. */
export async function readState(path: string, hasher: Hasher): Promise<State> {
  const stats = hasRealParent(path)
    ? inParentSync(path, (place) => lstatSync(place, { throwIfNoEntry: false }))
    : undefined;
  return stats ? stateFrom(path, stats, hasher) : null;
}
