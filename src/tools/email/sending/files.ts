import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Effect } from '../../../core/effect.ts';
import { Conflict, NotFound } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { isInside, type Workspace } from '../../../core/workspace.ts';
import { pinned, readPinned } from '../../../host/pinned.ts';
import { type Attachment, checkAttachments } from './letter.ts';

const statOf = (path: string): Promise<Stats> => pinned(path, (place) => stat(place));
const stampOf = (stats: Stats | undefined): string => [stats?.ino, stats?.size, stats?.ctimeMs].join();

/** Files as attachments. None is read yet, and one that has changed by the time that it is read is refused. */
export async function attachFiles(
  paths: string[],
  workspace: Workspace,
): Promise<{ attachments: Attachment[]; effects: Effect[] }> {
  const attachments: Attachment[] = [];
  const real = [...new Set(await Promise.all(paths.map((path) => workspace.resolve(path))))];
  for (const path of real) {
    const shown = oneLine(workspace.show(path), 500);
    const stats = await statOf(path).catch(() => undefined);
    const missing = new NotFound(`Nothing was done: ${shown} is not a file. Give the path of a file to attach.`);
    // Whether a file outside the workspace exists is not told before permission is given.
    if (!stats?.isFile() && isInside(workspace.root, path)) throw missing;
    async function read(): Promise<Buffer> {
      if (!stats?.isFile()) throw missing;
      const content = await readPinned(path);
      if (stampOf(await statOf(path)) === stampOf(stats)) return content;
      throw new Conflict(`Nothing was done: ${shown} has changed meanwhile. Try again.`);
    }
    attachments.push({ name: oneLine(basename(path), 200), path: shown, bytes: stats?.size ?? 0, read });
  }
  if (real.every((path) => isInside(workspace.root, path))) checkAttachments(attachments);
  return { attachments, effects: real.map((path) => ({ kind: 'read_file', path })) };
}
