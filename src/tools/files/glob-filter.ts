import { relative } from 'node:path';
import * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';
import { isInside, type Workspace } from '../../core/workspace.ts';

/** A glob becomes a backtracking regex, whose worst case grows with each wildcard. */
const MAX_WILDCARDS = 5;
const MAX_LENGTH = 1000;

export const Glob = z.string().max(MAX_LENGTH);

/**
 * A test for paths relative to `folder`. It only filters what a walk found, so no glob can widen the walk.
 * A glob without a slash matches names at any depth, and a leading `!` turns it around. One with a slash may
 * start from the workspace instead, and commas separate alternatives.
 */
export async function globFilter(
  glob: string,
  folder: string,
  workspace: Workspace,
): Promise<(path: string) => boolean> {
  const negated = /^!(?!\()/.test(glob);
  const pattern = withinFolder(negated ? glob.slice(1) : glob, folder, workspace);
  if (pattern === '' || pattern.startsWith('/') || pattern.split('/').includes('..')) {
    throw new QuiverError(`The glob ${glob} must match below the folder searched. Put the folder in "path".`);
  }
  if (pattern.split(/[/,]/).some((part) => (part.match(/\*+/g)?.length ?? 0) > MAX_WILDCARDS)) {
    throw new QuiverError(`A name in a glob can hold at most ${MAX_WILDCARDS} wildcards. Use a simpler glob.`);
  }
  const { default: picomatch } = await import('picomatch');
  const alternatives = pattern.includes('{') ? [pattern] : [pattern, ...pattern.split(/, ?/).filter(Boolean)];
  const matches = picomatch(
    alternatives.map((it) => (it.includes('/') ? it : `**/${it}`)),
    { dot: true },
  );
  const fromRoot = isInside(workspace.root, folder) && pattern.includes('/') ? relative(workspace.root, folder) : '';
  return (path) => (matches(path) || (fromRoot !== '' && matches(`${fromRoot}/${path}`))) !== negated;
}

/** Models often repeat the folder at the start of the glob. */
function withinFolder(glob: string, folder: string, workspace: Workspace): string {
  const prefixes = [folder, `/workspace/${relative(workspace.root, folder)}`.replace(/\/$/, '')];
  const prefix = prefixes.find((candidate) => glob.startsWith(`${candidate}/`));
  return (prefix ? `.${glob.slice(prefix.length)}` : glob).replace(/(?<=.)\/$/, '/**');
}
