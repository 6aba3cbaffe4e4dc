import type { Item, UserData } from '../../core/shelf.ts';
import { MAX_RUNS, type Outcome, TASK_RUN, type TaskRun } from './task.ts';

/** The latest due first. */
export async function runsOf(data: UserData, taskId: string): Promise<Item<TaskRun>[]> {
  const runs = await data.shelf(TASK_RUN).list({ tag: taskId, limit: 2 * MAX_RUNS });
  return runs.sort((a, b) => b.state.dueAt.localeCompare(a.state.dueAt));
}

/** Deletes all but a task's latest `keep` runs. Their sessions stay. */
export async function trimRuns(data: UserData, taskId: string, keep = MAX_RUNS): Promise<void> {
  for (const { id, revision } of (await runsOf(data, taskId)).slice(keep))
    await data.shelf(TASK_RUN).write(id, { revision, state: undefined, forGood: true });
}

/** Of the run that changed last. */
export async function lastOutcomeOf(data: UserData, taskId: string): Promise<Outcome | null> {
  return (await data.shelf(TASK_RUN).list({ tag: taskId, limit: 1 }))[0]?.state.outcome ?? null;
}
