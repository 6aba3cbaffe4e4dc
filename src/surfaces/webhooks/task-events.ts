import * as z from 'zod';
import type { Item, ItemKind, Shelf, UserData } from '../../core/shelf.ts';
import { TASK, TASK_RUN, type Task, type TaskRun } from '../../tools/tasks/task.ts';
import type { Happening } from './outbox.ts';

/** The time of the latest change that was seen, and the versions that had that very time. */
const Seen = z.object({ at: z.string(), versions: z.array(z.string()) });
type Seen = z.infer<typeof Seen>;

const Cursor = z.object({ runs: Seen, tasks: Seen, paused: z.array(z.string()) });

const CURSOR: ItemKind<z.infer<typeof Cursor>> = {
  name: 'webhook task cursor',
  State: Cursor,
  title: () => '',
  text: () => '',
};
const CURSOR_ID = 'tasks';

const versionOf = ({ id, revision }: Item<unknown>): string => `${id}:${revision}`;

/** Oldest first. An item is stamped under the database's write lock, so none appears later with an earlier time. */
async function changedSince<State>(shelf: Shelf<State>, seen: Seen): Promise<{ items: Item<State>[]; seen: Seen }> {
  for (let limit = 2; ; limit *= 4) {
    const latest = (await shelf.list({ limit })).filter(({ updatedAt }) => updatedAt >= seen.at);
    if (latest.length === limit) continue;
    const at = latest[0]?.updatedAt ?? seen.at;
    return {
      items: latest.filter((item) => !seen.versions.includes(versionOf(item))).reverse(),
      seen: { at, versions: latest.filter(({ updatedAt }) => updatedAt === at).map(versionOf) },
    };
  }
}

function endOf({ id, updatedAt, state }: Item<TaskRun>, task: Task | undefined): Happening {
  const { taskId, sessionId, dueAt, outcome, output, endedAt = updatedAt } = state;
  return {
    key: `task run ${id}`,
    type: outcome === 'done' ? 'task.finished' : 'task.failed',
    at: endedAt,
    facts: { task_id: taskId, run_id: id, session_id: sessionId, due_at: dueAt, outcome },
    content: { title: task?.name, [outcome === 'done' ? 'text' : 'error']: output },
  };
}

const pauseOf = (task: Item<Task>): Happening => ({
  key: `task paused ${versionOf(task)}`,
  type: 'task.paused',
  at: task.updatedAt,
  facts: { task_id: task.id, failures: task.state.failures },
  content: { title: task.state.name, text: task.state.paused },
});

/** Tells of each task's run that has ended, and each task that was paused, since the last look. */
export async function followTasks(
  { data, since }: { data: UserData; since: string },
  tell: (happening: Happening) => Promise<void>,
): Promise<void> {
  const stored = await data.shelf(CURSOR).get(CURSOR_ID);
  // All tasks are read the first time, to learn which were paused before.
  const cursor = stored?.state ?? { runs: { at: since, versions: [] }, tasks: { at: '', versions: [] }, paused: [] };
  const runs = await changedSince(data.shelf(TASK_RUN), cursor.runs);
  const tasks = await changedSince(data.shelf(TASK), cursor.tasks);
  if (runs.items.length + tasks.items.length === 0) return;
  for (const run of runs.items) {
    if (['done', 'failed', 'interrupted'].includes(run.state.outcome))
      await tell(endOf(run, (await data.shelf(TASK).get(run.state.taskId))?.state));
  }
  const paused = new Set(cursor.paused);
  for (const task of tasks.items) {
    if (task.state.paused === undefined) paused.delete(task.id);
    else if (!paused.has(task.id)) {
      paused.add(task.id);
      await tell(pauseOf(task));
    }
  }
  const state = { runs: runs.seen, tasks: tasks.seen, paused: [...paused] };
  await data.shelf(CURSOR).write(CURSOR_ID, { revision: stored?.revision, state });
}
