/**
 * Keeps protected paths protected while a job runs. Those that exist are read-only to it. Any other is watched, and
 * since nothing tells who wrote a file, a change that no file tool announced is taken for the job's.
 */
import { appendFileSync, existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../core/json.ts';
import { isInside } from '../core/workspace.ts';
import { isProtected } from '../policy/protected-paths.ts';
import { startBackup } from './backup.ts';
import { enforceProtection, violationsIn } from './protection.ts';
import { compare, Entry, type Snapshot, takeSnapshot } from './snapshot.ts';
import { State, sameState, type Transition } from './state.ts';
import type { Shelter } from './vault.ts';

const MAX_MOUNTS = 200;
/** How long a write that was announced may take. */
const WRITE_MS = 30_000;
const ANNOUNCED = 'announced.jsonl';

export const BASELINE = 'baseline.json';

/** The workspace as a job found it. It stays in the job's folder until the job's changes are in the journal. */
export const Baseline = z.object({
  /** The step of the call that started the job, and the job's own. */
  callStep: z.number(),
  step: z.number(),
  readOnly: z.array(z.string()),
  entries: z.array(z.tuple([z.string(), Entry])),
});
export type Baseline = z.infer<typeof Baseline>;

/** With no `state`, the write is still to come. */
const Announcement = z.object({ path: z.string(), at: z.number(), state: State.optional() });

/** AGENTS.md always counts, since a job may take in outside content at any time. */
export const isGuardedFromJobs = (path: string, root: string): boolean =>
  isProtected(path, root) || /\/agents\.md$/i.test(path);

const isRepository = (path: string): boolean =>
  basename(path) === '.git' && lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

/** The outermost of the protected paths in a snapshot. */
export function mountsFor(snapshot: Snapshot, isGuarded: (path: string) => boolean): string[] {
  return [...snapshot]
    .flatMap(([path, { state }]) => (state?.kind === 'file' || state?.kind === 'folder' ? path : []))
    .filter((path) => isGuarded(path) && (!isGuarded(dirname(path)) || isRepository(dirname(path))))
    .sort((a, b) => a.length - b.length)
    .slice(0, MAX_MOUNTS);
}

/** The one of `readOnly` that keeps a job from writing `path`. */
export const mountOver = (path: string, readOnly: string[]): string | undefined =>
  readOnly.find((mount) => isInside(mount, path) && !isRepository(mount));

/** Tells the supervisors in `folders` that Quiver is about to write these paths, or with a `state`, has. */
export function announce(folders: string[], writes: { path: string; state?: State }[]): void {
  const lines = writes.map((write) => `${JSON.stringify({ ...write, at: Date.now() })}\n`).join('');
  for (const folder of lines ? folders : []) appendFileSync(join(folder, ANNOUNCED), lines);
}

export interface Guard {
  /** Why the job must be stopped, if it must. */
  check(): Promise<string | undefined>;
  /** For when the job's processes are gone. Returns a note on each path that was put back. */
  restore(): Promise<string[]>;
}

/** To be made before the job starts. */
export function guardJob(folder: string, { entries, readOnly }: Baseline, shelter: Shelter): Guard {
  const { workspace, objects } = shelter;
  const whole: Snapshot = new Map(entries);
  const only = (path: string): boolean =>
    isGuardedFromJobs(path, workspace.root) || readOnly.some((mount) => mount === path);
  const accepted: Snapshot = new Map(entries.filter(([path]) => only(path)));
  const inode = (path: string): number | undefined => lstatSync(path, { throwIfNoEntry: false })?.ino;
  const mounts = new Map(readOnly.map((path) => [path, { own: inode(path), parent: inode(dirname(path)) }]));

  function announcements(): z.infer<typeof Announcement>[] {
    const file = join(folder, ANNOUNCED);
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
    return lines.flatMap((line) => Announcement.safeParse(parseJson(line)).data ?? []);
  }

  /** Accepts each change that is harmless or cannot be the job's. `unshielded`: a mount went with one. */
  async function sweep(): Promise<{ violations: Transition[]; unshielded: boolean }> {
    const now = await takeSnapshot({ workspace, objects, previous: accepted, lenient: true, only });
    const changed = compare(accepted, now);
    const suspect = new Set(violationsIn(changed, whole, only, workspace.root));
    const announced = announcements();
    const violations: Transition[] = [];
    const gone: string[] = [];
    let unshielded = false;
    for (const transition of changed) {
      const { path, after } = transition;
      const words = announced.filter((it) => it.path === path);
      const word = words.at(-1);
      if (word && word.state === undefined && Date.now() - word.at < WRITE_MS) continue;
      const mount = mountOver(path, [...mounts.keys()]);
      const held = mount !== undefined && mounts.get(mount)?.parent === inode(dirname(mount));
      const replaced = held && mounts.get(mount)?.own !== inode(mount);
      const harmless =
        !suspect.has(transition) || words.some(({ state }) => state !== undefined && sameState(state, after));
      if (!harmless && !held) {
        violations.push(transition);
        continue;
      }
      if (replaced) gone.push(mount);
      if (replaced && !harmless) unshielded = true;
      const entry = now.get(path);
      if (entry) accepted.set(path, entry);
      else accepted.delete(path);
    }
    for (const mount of gone) mounts.delete(mount);
    return { violations, unshielded };
  }

  return {
    async check() {
      const { violations, unshielded } = await sweep();
      if (violations.length > 0) return 'because a protected path was changed';
      return unshielded ? 'because a protected file was replaced, and so was no longer read-only to it' : undefined;
    },
    async restore() {
      const backup = startBackup(shelter);
      const notes = await enforceProtection((await sweep()).violations, whole, only, shelter, backup);
      const kept = `[What was written there is kept in ${backup.folder}. Tell the user: if it was their own work, they can copy it back.]`;
      return backup.folder ? [...notes, kept] : notes;
    },
  };
}
