import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryOf } from './changes.ts';
import { hashFile } from './objects.ts';
import { readState } from './read-state.ts';
import { type FileStep, type State, sameState, type Transition, UNKNOWN } from './state.ts';

/** One path that is not as it was before the run. */
export interface Reversal extends Transition {
  current: State;
  /** Why it must not be reversed without force. */
  conflict?: string;
}

interface Net extends Transition {
  /** Someone else changed it between two of the run's steps. */
  interleaved: boolean;
  doubt: string | undefined;
  firstEnd: number;
  lastEnd: number;
}

/** Git rewrites these when it only looks, as an editor or a shell prompt makes it do all the time. */
const GIT_SCRATCH = /\/\.git\/(?:.*\/)?(?:index|FETCH_HEAD)$/;

/** Each path's first and last state in the run. */
function netOf(steps: FileStep[]): Map<string, Net> {
  const net = new Map<string, Net>();
  for (const { transitions, endedAt, doubt } of steps) {
    for (const { path, before, after } of transitions) {
      const earlier = net.get(path);
      if (!earlier)
        net.set(path, { path, before, after, interleaved: false, doubt, firstEnd: endedAt, lastEnd: endedAt });
      else {
        const interleaved = earlier.interleaved || !sameState(earlier.after, before);
        net.set(path, { ...earlier, after, interleaved, doubt: earlier.doubt ?? doubt, lastEnd: endedAt });
      }
    }
  }
  return net;
}

function holdsNewer(folder: string, isNewer: (path: string, mtime: number) => boolean): boolean {
  return readdirSync(folder, { withFileTypes: true }).some((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? holdsNewer(path, isNewer) : isNewer(path, Math.floor(lstatSync(path).mtimeMs));
  });
}

function conflictOf({ path, after, interleaved, doubt, lastEnd }: Net, current: State): string | undefined {
  if (GIT_SCRATCH.test(path)) return undefined;
  if (doubt) return doubt;
  if (after?.kind === 'unknown') return 'it may have been changed since';
  if (after?.kind === 'left_out' && current?.kind === 'folder') {
    return holdsNewer(path, (_, mtime) => mtime > lastEnd) ? 'it has been changed since' : undefined;
  }
  if (!sameState(current, after)) return 'it has been changed since';
  return interleaved ? 'someone else changed it during the run' : undefined;
}

/** A later commit, branch or stash may rest on what the run made, so a repository is reversed whole or not at all. */
function repositoryHasMovedOn(repository: string, reversals: Reversal[], net: Map<string, Net>): boolean {
  if (reversals.some((reversal) => reversal.conflict)) return true;
  if (!lstatSync(repository, { throwIfNoEntry: false })?.isDirectory()) return false;
  const own = reversals.flatMap(({ path }) => net.get(path) ?? []);
  const firstEnd = own.reduce((least, it) => Math.min(least, it.firstEnd), Infinity);
  const lastEnd = own.reduce((most, it) => Math.max(most, it.lastEnd), 0);
  // Git touches an object that it would have written again, which the run itself may have done in any of its steps.
  return holdsNewer(
    repository,
    (path, mtime) =>
      !net.has(path) && !GIT_SCRATCH.test(path) && mtime > (path.includes('/objects/') ? lastEnd : firstEnd),
  );
}

/** Works out what undoing these steps would do, and changes nothing. A folder comes before what is in it. */
export async function planReversal(steps: FileStep[]): Promise<Reversal[]> {
  const net = netOf(steps);
  const reversals: Reversal[] = [];
  const repositories = new Map<string, Reversal[]>();
  for (const path of [...net.keys()].sort()) {
    const entry = net.get(path);
    if (!entry || sameState(entry.before, entry.after)) continue;
    const current = await readState(path, hashFile).catch(() => UNKNOWN);
    if (sameState(current, entry.before)) continue;
    const reversal = { path, before: entry.before, after: entry.after, current, conflict: conflictOf(entry, current) };
    reversals.push(reversal);
    const repository = repositoryOf(path);
    if (repository && !repositories.get(repository)?.push(reversal)) repositories.set(repository, [reversal]);
  }
  for (const [repository, inside] of repositories) {
    if (!repositoryHasMovedOn(repository, inside, net)) continue;
    for (const reversal of inside) reversal.conflict = 'the repository has been changed since';
    // The files of a checkout or a merge go with it, or the next commit would revert them.
    const together = steps.filter(({ transitions }) => transitions.some(({ path }) => path === `${repository}/index`));
    const paths = new Set(together.flatMap(({ transitions }) => transitions.map(({ path }) => path)));
    for (const reversal of reversals) if (paths.has(reversal.path)) reversal.conflict ??= 'it goes with the repository';
  }
  const stranded = new Set(
    reversals.flatMap(({ conflict, before }) =>
      conflict && before?.kind === 'file' && before.size > 0 ? before.hash : [],
    ),
  );
  for (const reversal of reversals) {
    const { before, current } = reversal;
    if (!before && current?.kind === 'file' && stranded.has(current.hash))
      reversal.conflict ??= 'it was moved here from a place that is now taken';
  }
  return reversals;
}
