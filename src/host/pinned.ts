/**
 * The one way from a real path that was allowed to what it holds. A command that runs meanwhile can swap any part of
 * the path for a link, so the path is opened once, proved to have led through no link, and from then on reached by its
 * descriptor. Node has no `openat`, but Linux names a descriptor in /proc. Elsewhere only `openPinned` is proof against a swap.
 */
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  openSync,
  readlinkSync,
  type Stats,
  statSync,
} from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { QuiverError } from '../core/errors.ts';

const DESCRIPTORS = '/proc/self/fd';
const CAN_PIN = process.platform === 'linux' && existsSync(DESCRIPTORS);
/** Linux: refers to a file without opening it, so it needs no permission and wakes no device. */
const O_PATH = 0o10000000;
const O_NOFOLLOW_ANY = process.platform === 'darwin' ? 0x20000000 : 0;

/** To most callers, a path that is no longer what it was is one that is gone. */
class Swapped extends QuiverError {
  readonly code = 'ENOENT';

  constructor(path: string) {
    super(`${path} was replaced while it was in use. Try again.`);
  }
}

/** A descriptor of `path`, which the caller closes. Linux only. */
export function pin(path: string): number {
  const direct = openSync(path, O_PATH);
  if (readlinkSync(`${DESCRIPTORS}/${direct}`) === path) return direct;
  closeSync(direct);
  // The name also differs where a file system ignores case, so only a step-by-step walk can tell.
  const stepped = inParentSync(path, (place) => openSync(place, O_PATH | constants.O_NOFOLLOW));
  if (!fstatSync(stepped).isSymbolicLink()) return stepped;
  closeSync(stepped);
  throw new Swapped(path);
}

function reworded(error: unknown, place: string, path: string): unknown {
  if (error instanceof Error) error.message = error.message.replace(new RegExp(`${place}\\b`, 'g'), () => path);
  return error;
}

/** Gives `use` a name for the very file or folder at `path`, good until it returns. */
export function pinnedSync<T>(path: string, use: (place: string) => T): T {
  if (!CAN_PIN) return use(path);
  const descriptor = pin(path);
  const place = `${DESCRIPTORS}/${descriptor}`;
  try {
    return use(place);
  } catch (error) {
    throw reworded(error, place, path);
  } finally {
    closeSync(descriptor);
  }
}

export async function pinned<T>(path: string, use: (place: string) => Promise<T>): Promise<T> {
  if (!CAN_PIN) return use(path);
  const descriptor = pin(path);
  const place = `${DESCRIPTORS}/${descriptor}`;
  try {
    return await use(place);
  } catch (error) {
    throw reworded(error, place, path);
  } finally {
    closeSync(descriptor);
  }
}

/** For what follows no link at the end of a path: lstat, readlink, rename, unlink, mkdir, and creating with `wx`. */
export const inParent = <T>(path: string, use: (place: string) => Promise<T>): Promise<T> =>
  pinned(dirname(path), (folder) => use(join(folder, basename(path))));

export const inParentSync = <T>(path: string, use: (place: string) => T): T =>
  pinnedSync(dirname(path), (folder) => use(join(folder, basename(path))));

/** What `path` itself is, which may be a link. */
export const statPinned = (path: string): Stats => inParentSync(path, (place) => lstatSync(place));

/** As `pinned`, for a regular file. A pipe in its place would block its reader for ever. */
export function pinnedFile<T>(path: string, use: (place: string) => Promise<T>): Promise<T> {
  return pinned(path, (place) => {
    if (!statSync(place).isFile()) throw new Swapped(path);
    return use(place);
  });
}

/** Opens a regular file for reading. */
export const openPinned = (path: string): Promise<FileHandle> =>
  pinnedFile(path, (place) => open(place, constants.O_RDONLY | constants.O_NONBLOCK | O_NOFOLLOW_ANY));

export async function readPinned(path: string, signal?: AbortSignal): Promise<Buffer> {
  const file = await openPinned(path);
  return file.readFile({ signal }).finally(() => file.close());
}

export async function* streamPinned(path: string, signal?: AbortSignal): AsyncGenerator<Buffer> {
  const file = await openPinned(path);
  try {
    for await (const chunk of file.createReadStream({ autoClose: false })) {
      signal?.throwIfAborted();
      yield chunk;
    }
  } finally {
    await file.close();
  }
}
