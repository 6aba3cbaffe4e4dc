import { messageOf, QuiverError } from '../core/errors.ts';
import type { Outside } from '../core/outside.ts';
import type { UserData } from '../core/shelf.ts';
import {
  type Checkpoint,
  type CheckpointRequest,
  IRREVERSIBLE,
  type Journal,
  Leftover,
  type Reverser,
  type RunRef,
  runId,
  type UndoReport,
} from '../core/undo.ts';
import type { Workspace } from '../core/workspace.ts';
import { jobsFolder } from '../host/jobs/files.ts';
import { isProtected } from '../policy/protected-paths.ts';
import { type Backup, startBackup } from './backup.ts';
import { checkpointCommand, settleCrash } from './command-checkpoint.ts';
import { checkpointFiles } from './file-checkpoint.ts';
import { announceWrites, awaitsJob, settleJobs, stopJobsOf } from './job-steps.ts';
import { readOnlyPaths } from './protection.ts';
import { isPruningDue, KEEP_MS, prune } from './prune.ts';
import { fileReverser } from './reverse-files.ts';
import { FILES, FileStep } from './state.ts';
import { openVault } from './vault.ts';

export interface UndoParts {
  workspace: Workspace;
  journal: Journal;
  data: UserData;
  outside: Outside;
  /** This workspace's own folder under Quiver's data. Its siblings are those of the user's other workspaces. */
  folder: string;
  backups: string;
  /** By the kind of step that each reverses. */
  reversers: Map<string, Reverser>;
  forgetBefore(cutoff: Date): Promise<void>;
  cancelWork(id: string): Promise<boolean>;
}

export interface Undo {
  checkpoint(request: CheckpointRequest): Promise<Checkpoint>;
  /** The run that `id` names, or else the latest with something to reverse in a session whose id starts with it. */
  latest(options: { id: string; force: boolean; signal: AbortSignal }): Promise<RunRef | undefined>;
  reverse(run: RunRef, options: { force: boolean; signal: AbortSignal }): Promise<UndoReport>;
}

/** Undo for one user's runs in one workspace. */
export function createUndo({
  workspace,
  journal,
  data,
  outside,
  folder,
  backups,
  reversers,
  forgetBefore,
  cancelWork,
}: UndoParts): Undo {
  const vault = openVault(workspace, journal, folder, backups, jobsFolder(outside.folder));
  const reverserOf = (kind: string, backup: Backup): Reverser | undefined =>
    new Map<string, Reverser>([
      ...reversers,
      [FILES, fileReverser(vault, backup)],
      [
        IRREVERSIBLE,
        async (steps) => ({
          irreversible: [...new Map(steps.map((step) => [JSON.stringify(step), Leftover.parse(step)])).values()],
        }),
      ],
    ]).get(kind);

  /** Takes the lock, and first does what an earlier process left undone. */
  async function enter(signal: AbortSignal, onWait?: () => void): Promise<() => void> {
    const release = await vault.lock(signal, onWait);
    try {
      await settleCrash(vault, (path) => isProtected(path, workspace.root));
      await settleJobs(vault);
      if (isPruningDue(vault)) await forgetBefore(new Date(Date.now() - KEEP_MS)).then(() => prune(vault));
      return release;
    } catch (error) {
      release();
      throw error;
    }
  }

  function unsaved(error: unknown, { signal, isGuarded }: CheckpointRequest): Checkpoint {
    if (signal.aborted) throw error;
    return {
      problem: error instanceof QuiverError ? error.message : `no snapshot could be taken: ${messageOf(error)}`,
      readOnly: readOnlyPaths(workspace, isGuarded),
      finish: async () => ({ changes: [], notes: [] }),
    };
  }

  /** A crash can leave a step of a call that never got to change anything. */
  async function didAnything(run: RunRef): Promise<boolean> {
    const steps = await journal.steps({ run });
    const counts = (step: FileStep): boolean => step.transitions.length > 0 || awaitsJob(step);
    return steps.some(({ kind, data }) => kind !== FILES || counts(FileStep.parse(data)));
  }

  return {
    async checkpoint(request) {
      const { effects, origin, signal } = request;
      if (!effects.some((effect) => effect.kind === 'command')) {
        // Pruning needs the lock, but an edit does not wait for another run's command.
        if (isPruningDue(vault)) (await enter(AbortSignal.timeout(50)).catch(() => undefined))?.();
        const paths = effects.flatMap((effect) => (effect.kind === 'write_file' ? effect.path : []));
        return checkpointFiles(paths, origin, vault).catch((error: unknown) => unsaved(error, request));
      }
      const release = await enter(signal, request.onWait);
      const checkpoint = await checkpointCommand(request, vault).catch((error: unknown) => {
        if (signal.aborted) release();
        return unsaved(error, request);
      });
      return { ...checkpoint, finish: () => checkpoint.finish().finally(release) };
    },

    async latest({ id, force, signal }) {
      (await enter(signal))();
      for (const run of await journal.runs()) {
        const isNamed = runId(run) === id;
        if (isNamed || (run.sessionId.startsWith(id) && (force || !run.tried) && (await didAnything(run)))) return run;
      }
      return undefined;
    },

    async reverse(run, { force, signal }) {
      const stopped = await stopJobsOf(run, vault);
      const release = await enter(signal);
      try {
        const steps = await journal.steps({ run });
        const backup = startBackup(vault);
        // Or another run's job would be blamed for a protected path that undo restores.
        const restored = steps.flatMap(({ kind, data }) => (kind === FILES ? FileStep.parse(data).transitions : []));
        announceWrites(
          restored.reverse().map(({ path, before }) => ({ path, state: before })),
          vault,
        );
        const report: UndoReport = { reversed: stopped, conflicts: [], irreversible: [] };
        for (const kind of new Set(steps.map((step) => step.kind).reverse())) {
          const its = steps.flatMap((step) => (step.kind === kind ? [step.data] : []));
          const options = { force, data, outside, cancelWork, keep: backup.keepText };
          const part = (await reverserOf(kind, backup)?.(its, options)) ?? {
            conflicts: [{ what: kind, why: 'its tools are not loaded' }],
          };
          report.reversed = report.reversed.concat(part.reversed ?? []);
          report.conflicts = report.conflicts.concat(part.conflicts ?? []);
          report.irreversible = report.irreversible.concat(part.irreversible ?? []);
        }
        report.backup = backup.folder;
        await (report.conflicts.length > 0 ? journal.markTried(run) : journal.forget(run));
        return report;
      } finally {
        release();
      }
    },
  };
}
