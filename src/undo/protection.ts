/**
 * The sandbox can make only existing paths read-only. So after a command, whatever it put at a protected path is set
 * aside, and whatever it displaced from one is put back.
 */
import { lstatSync, readFileSync, renameSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { shortId } from '../core/ids.ts';
import { isInside, type Workspace } from '../core/workspace.ts';
import { existing } from '../host/programs.ts';
import { isGitControl, isPlainGitConfig } from '../policy/protected-paths.ts';
import { putBack } from './put-back.ts';
import { hasRealParent } from './read-state.ts';
import type { Snapshot } from './snapshot.ts';
import { sameState, type Transition } from './state.ts';
import type { Vault } from './vault.ts';

const MAX_GIT_CONFIG_BYTES = 100_000;
const ASIDE = /\.blocked-\w+$/;

/** Of the protected `paths`, those to mount. A link stands for its destination, if that is in the workspace. */
export function readOnlyPaths(paths: string[], { root, hidden }: Workspace): string[] {
  const real = new Set(paths.flatMap((path) => existing(path) ?? []));
  return [...real].filter((path) => {
    const covered = real.has(dirname(path)) && basename(dirname(path)) !== '.git';
    return path !== root && isInside(root, path) && !covered && !hidden.some((folder) => isInside(folder, path));
  });
}

/** What `git init`, `git clone`, unpacking a project or moving one leaves behind. */
function isOrdinary(
  { path, before, after }: Transition,
  snapshot: Snapshot,
  guarded: Transition[],
  root: string,
): boolean {
  if (before || !after) return false;
  if (after.kind === 'folder' || path.endsWith('.sample') || ASIDE.test(path)) return true;
  if (!isGitControl(path)) {
    const project = dirname(path).replace(/\/\.(vscode|husky)(\/.*)?$/i, '');
    return project !== root && !snapshot.has(project);
  }
  const sameTail = (other: string): boolean => other.split('/').slice(-2).join() === path.split('/').slice(-2).join();
  if (guarded.some((other) => sameTail(other.path) && sameState(other.before, after))) return true;
  const isConfig = basename(path) === 'config' && after.kind === 'file' && after.size <= MAX_GIT_CONFIG_BYTES;
  return isConfig && isPlainGitConfig(readFileSync(path, 'utf8'));
}

/** Returns a note for the model on each path that was put right. */
export async function enforceProtection(
  transitions: Transition[],
  snapshot: Snapshot,
  isGuarded: (path: string) => boolean,
  { workspace, objects }: Vault,
): Promise<string[]> {
  const guarded = transitions.filter(({ path }) => isGuarded(path));
  const notes: string[] = [];
  for (const transition of guarded) {
    const { path, before, after } = transition;
    const onlyFolders = [before, after].every((state) => !state || state.kind === 'folder');
    if (onlyFolders || !hasRealParent(path) || isOrdinary(transition, snapshot, guarded, workspace.root)) continue;
    const aside = `${path}.blocked-${shortId(4)}`;
    const present = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
    if (present) renameSync(path, aside);
    await putBack(path, before, objects);
    const outcome = present ? `what the command put there was moved to ${workspace.show(aside)}` : 'it was put back';
    notes.push(`[${workspace.show(path)} is protected, so ${outcome}. Use a file tool, which asks the user.]`);
  }
  return notes;
}
