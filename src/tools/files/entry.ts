import { readlink } from 'node:fs/promises';
import { codeOf, QuiverError } from '../../core/errors.ts';
import { inParent, readPinned, statPinned } from '../../host/pinned.ts';
import { requireSize } from './content.ts';
import { isMissing, requireRegular } from './locate.ts';

export interface FileEntry {
  kind: 'file';
  bytes: Buffer;
  /** Without one, the system's default for a new file applies. */
  mode?: number;
  owner?: { uid: number; gid: number };
}

/** All that is needed to put back what a path held. */
export type Entry = FileEntry | { kind: 'link'; target: string };

/** What `path` itself holds, without following a link. `name` is for errors. */
export async function readEntry(path: string, name: string): Promise<Entry | undefined> {
  try {
    const stats = statPinned(path);
    if (stats.isSymbolicLink()) return { kind: 'link', target: await inParent(path, (link) => readlink(link)) };
    requireRegular(name, stats);
    requireSize(name, stats.size);
    const owner = { uid: stats.uid, gid: stats.gid };
    return { kind: 'file', bytes: await readPinned(path), mode: stats.mode & 0o7777, owner };
  } catch (error) {
    if (isMissing(error)) return undefined;
    if (error instanceof QuiverError) throw error;
    throw new QuiverError(`The system does not let Quiver read ${name} (${codeOf(error)}).`);
  }
}

export function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  if (a?.kind === 'file' && b?.kind === 'file') return a.mode === b.mode && a.bytes.equals(b.bytes);
  if (a?.kind === 'link' && b?.kind === 'link') return a.target === b.target;
  return a === b;
}

/** A change to one real path. Undefined means that nothing is there. */
export interface PlannedWrite {
  path: string;
  before: Entry | undefined;
  after: Entry | undefined;
}
