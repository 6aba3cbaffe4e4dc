import * as z from 'zod';
import { Destination } from '../../../core/delivery.ts';
import { TaskRun, TaskType } from '../../../tools/tasks/task.ts';
import type { RouteTable } from './route.ts';

const Run = TaskRun.pick({ dueAt: true, startedAt: true, endedAt: true, outcome: true, sessionId: true, output: true });

const Task = z
  .object({
    id: z.string(),
    name: z.string(),
    prompt: z.string(),
    type: TaskType,
    schedule: z.string().describe('In words, with its zone where that is not yours.'),
    nextRun: z.string().nullable(),
    paused: z.string().nullable().describe('Why, if it is.'),
    destination: Destination,
    mayEmail: z.array(z.string()),
    workspace: z.string(),
    lastOutcome: Run.shape.outcome.nullable(),
  })
  .meta({ id: 'Task' });
export type Task = z.infer<typeof Task>;

const Fields = z
  .strictObject({
    name: z.string(),
    prompt: z.string(),
    type: TaskType,
    schedule: z.string().describe('As in `weekdays at 8:00`, `in 20 minutes`, an ISO time or cron.'),
    destination: Destination,
    mayEmail: z.array(z.string()).describe('Addresses, or `me`, that it may mail unasked.'),
  })
  .partial();

const own = { access: 'user', family: 'tasks' } as const;

export const taskRoutes = {
  'GET /api/tasks': {
    ...own,
    summary: 'List your tasks, soonest first',
    response: z.object({ tasks: z.array(Task), timeZone: z.string() }),
  },
  'POST /api/tasks': {
    ...own,
    summary: 'Create a task',
    body: Fields.required({ prompt: true, schedule: true }),
    response: Task,
  },
  'GET /api/tasks/{id}': {
    ...own,
    summary: 'Read a task and its runs, latest first',
    response: Task.extend({ runs: z.array(Run.extend({ id: z.string() })), timeZone: z.string() }),
  },
  'PATCH /api/tasks/{id}': { ...own, summary: 'Change the given fields of a task', body: Fields },
  'POST /api/tasks/{id}/pause': { ...own, summary: 'Keep a task from running' },
  'POST /api/tasks/{id}/resume': { ...own, summary: 'Let a paused task run again' },
  'POST /api/tasks/{id}/run': { ...own, summary: 'Make a task due now; 409 while it runs' },
  'DELETE /api/tasks/{id}': { ...own, summary: 'Delete a task and its history for good; its chats stay' },
} satisfies RouteTable;
