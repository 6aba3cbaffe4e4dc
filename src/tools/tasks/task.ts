import * as z from 'zod';
import { Destination } from '../../core/delivery.ts';
import { GrantTarget } from '../../core/grant.ts';
import { Inheritance } from '../../core/inheritance.ts';
import type { ItemKind } from '../../core/shelf.ts';
import { Schedule } from './schedule.ts';

export const TaskType = z.enum(['agent', 'research']);

/** A yes that was given in advance, for the task's runs alone. */
export const TaskGrant = GrantTarget.extend({ tool: z.string() });
export type TaskGrant = z.infer<typeof TaskGrant>;

export const Task = z.object({
  name: z.string(),
  prompt: z.string(),
  /** The user wrote the prompt themselves, so a run takes it for their own message. */
  typed: z.boolean().optional(),
  type: TaskType,
  schedule: Schedule,
  /** When it next starts, as `Date.toISOString` gives it. Absent once a one-off has started. */
  dueAt: z.string().optional(),
  /** Why it is paused, if it is. */
  paused: z.string().optional(),
  /** Set with `dueAt` by "run now": it starts even if paused, and however late. Whoever starts it clears this. */
  runNow: z.boolean().optional(),
  destination: Destination,
  /** Of the run that created it, narrowed by each that edited it. */
  inheritance: Inheritance,
  grants: z.array(TaskGrant),
  /** How many of its latest runs failed in a row. */
  failures: z.number(),
});
export type Task = z.infer<typeof Task>;

export const TASK: ItemKind<Task> = {
  name: 'task',
  State: Task,
  title: (task) => task.name,
  text: (task) => `${task.name}\n${task.prompt}`,
  dueAt: (task) => (task.paused === undefined || task.runNow ? task.dueAt : undefined),
};

export const Outcome = z.enum(['running', 'waiting', 'done', 'failed', 'skipped', 'interrupted']);
export type Outcome = z.infer<typeof Outcome>;

export const TaskRun = z.object({
  taskId: z.string(),
  dueAt: z.string(),
  startedAt: z.string().optional(),
  endedAt: z.string().optional(),
  outcome: Outcome,
  sessionId: z.string().optional(),
  /** The answer, or why there is none. At most `MAX_OUTPUT_CHARS`; the session has the whole. */
  output: z.string(),
});
export type TaskRun = z.infer<typeof TaskRun>;

export const MAX_OUTPUT_CHARS = 20_000;
/** How many runs of a task are kept. */
export const MAX_RUNS = 50;

/** Tagged with the id of its task. */
export const TASK_RUN: ItemKind<TaskRun> = {
  name: 'task run',
  State: TaskRun,
  title: (run) => run.dueAt,
  text: () => '',
  tags: (run) => [run.taskId],
};
