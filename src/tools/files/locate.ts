import { constants, type Stats } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { basename, parse } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { codeOf, QuiverError } from '../../core/errors.ts';
import type { ToolContext } from '../../core/tool.ts';
import { pinned } from '../../host/pinned.ts';
import { walkFiles } from './walk.ts';

const MAX_COMPARED = 20_000;
const MAX_SUGGESTED = 3;

/** Something that exists. `path` is real and absolute; `name` is how it is shown. */
export interface Located {
  path: string;
  name: string;
  stats: Stats;
}

export function isMissing(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
}

export async function locate(typed: string, context: ToolContext): Promise<Located> {
  const path = await context.workspace.resolve(typed);
  const name = context.workspace.show(path);
  try {
    return await pinned(path, async (place) => {
      await access(place, constants.R_OK);
      return { path, name, stats: await stat(place) };
    });
  } catch (error) {
    if (isMissing(error)) throw await notFound(path, context);
    throw new QuiverError(`The system does not let Quiver read ${name} (${codeOf(error)}).`);
  }
}

export async function locateFile(typed: string, context: ToolContext): Promise<Located> {
  const found = await locate(typed, context);
  requireRegular(found.name, found.stats);
  return found;
}

export async function locateFolder(typed: string, context: ToolContext): Promise<Located> {
  const found = await locate(typed, context);
  if (found.stats.isDirectory()) return found;
  throw new QuiverError(`${found.name} is a file, not a folder. Use read_file to see it.`);
}

/** Opening a pipe or a device could block for ever. */
export function requireRegular(name: string, stats: Stats): void {
  if (stats.isDirectory()) throw new QuiverError(`${name} is a folder, not a file. Use ls to see its files.`);
  if (!stats.isFile()) throw new QuiverError(`${name} is a pipe, socket or device. Only regular files can be used.`);
}

/** The error for a missing path, naming the files in the workspace that may have been meant. */
export async function notFound(path: string, context: ToolContext): Promise<QuiverError> {
  const similar = await similarFiles(basename(path), context);
  const advice = similar.length > 0 ? `Did you mean ${similar.join(' or ')}?` : 'Use ls or glob to find the path.';
  return new QuiverError(`${context.workspace.show(path)} does not exist. ${advice}`);
}

async function similarFiles(name: string, context: ToolContext): Promise<string[]> {
  const wanted = parse(name.toLowerCase());
  const tolerance = Math.max(1, wanted.name.length / 3);
  const similar: { path: string; edits: number }[] = [];
  let compared = 0;
  for await (const path of walkFiles(context.workspace.root, context)) {
    const candidate = parse(path.toLowerCase());
    const edits = Math.min(distance(wanted.base, candidate.base), distance(wanted.name, candidate.name) + 1);
    if (edits <= tolerance) similar.push({ path, edits });
    if (++compared === MAX_COMPARED) break;
  }
  return similar
    .sort((a, b) => a.edits - b.edits)
    .slice(0, MAX_SUGGESTED)
    .map(({ path }) => path);
}
