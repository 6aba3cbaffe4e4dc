import { chmod, cp, rm, rmdir, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../core/errors.ts';
import type { Reverser, UndoReport } from '../core/undo.ts';
import { changesOf, repositoryOf } from './changes.ts';
import { putBack } from './put-back.ts';
import { hasRealParent } from './read-state.ts';
import { planReversal, type Reversal } from './reverse-plan.ts';
import { FileStep } from './state.ts';
import type { Vault } from './vault.ts';

const VERBS = { created: 'removed', modified: 'restored', deleted: 'restored' };

const isFolderToFolder = ({ before, current }: Reversal): boolean =>
  before?.kind === 'folder' && current?.kind === 'folder';

/** Clears the way, unless putting the old state back will replace what is there in one step. */
async function clear(reversal: Reversal): Promise<void> {
  const { path, before, after, current } = reversal;
  if (!current || isFolderToFolder(reversal)) return;
  if (current.kind === 'folder')
    return !before && after?.kind === 'left_out' ? rm(path, { recursive: true }) : rmdir(path);
  if (!before || before.kind === 'folder') await unlink(path);
}

/** Carries the reversals out, and returns why each one that failed did so. */
async function apply(reversals: Reversal[], { objects }: Vault): Promise<Map<Reversal, string>> {
  const failures = new Map<Reversal, string>();
  async function pass(list: Reversal[], action: (reversal: Reversal) => Promise<void> | false): Promise<void> {
    for (const reversal of list.filter((it) => !failures.has(it))) {
      try {
        await action(reversal);
      } catch (error) {
        failures.set(reversal, codeOf(error) === 'ENOTEMPTY' ? 'it holds other files now' : messageOf(error));
      }
    }
  }
  const inward = reversals;
  const outward = reversals.toReversed();
  await pass(inward, ({ path, current }) => current?.kind === 'folder' && chmod(path, current.mode | 0o700));
  await pass(outward, clear);
  await pass(inward, (it) => !isFolderToFolder(it) && putBack(it.path, it.before, objects));
  await pass(
    outward,
    ({ path, before }) => before?.kind === 'folder' && hasRealParent(path) && chmod(path, before.mode),
  );
  return failures;
}

/** `backups` is where a forced undo first copies what it is about to overwrite. */
export function fileReverser(vault: Vault, backups: string): Reverser {
  const { show } = vault.workspace;
  return async (steps, { force }) => {
    const report: UndoReport = { reversed: [], conflicts: [], irreversible: [] };
    const chosen: Reversal[] = [];
    const conflicts = new Map<string, string>();
    const backup = join(backups, new Date().toISOString().replaceAll(':', '-'));
    for (const reversal of await planReversal(steps.map((step) => FileStep.parse(step)))) {
      const { path, before, after, current, conflict } = reversal;
      if (before?.kind === 'left_out' || before?.kind === 'unknown') {
        report.irreversible.push({ what: show(path), why: 'it is left out of snapshots; install or build it again' });
      } else if (conflict && !force) {
        conflicts.set(repositoryOf(path) ?? path, conflict);
      } else {
        if (conflict && current && (current.kind !== 'folder' || after?.kind === 'left_out')) {
          await cp(path, join(backup, show(path)), { recursive: true, verbatimSymlinks: true });
          report.backup = backup;
        }
        chosen.push(reversal);
      }
    }
    const failures = await apply(chosen, vault);
    for (const [{ path }, why] of failures) {
      const explained = [...conflicts.keys()].some((other) => other.startsWith(`${path}/`));
      if (!explained) conflicts.set(path, why);
    }
    report.conflicts = [...conflicts].map(([path, why]) => ({ what: show(path), why }));
    report.reversed = changesOf(chosen.filter((it) => !failures.has(it))).map(
      ({ action, path }) => `${VERBS[action]} ${show(path)}`,
    );
    return report;
  };
}
