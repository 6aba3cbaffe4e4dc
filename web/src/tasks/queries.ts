import { queryOptions } from '@tanstack/react-query';
import { api, type ResponseOf } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';

export type Task = ResponseOf<'POST /api/tasks'>;
export type TaskWithRuns = ResponseOf<'GET /api/tasks/{id}'>;

const KEY = ['items', 'tasks'];
/** Any process may start a task, so the page asks again while it is in view. */
const refetchInterval = 3000;

export const tasksQuery = queryOptions({
  queryKey: [...KEY, 'list'],
  queryFn: () => api('GET /api/tasks'),
  refetchInterval,
});

export const taskQuery = (id: string) =>
  queryOptions({
    queryKey: [...KEY, 'one', id],
    queryFn: () => api('GET /api/tasks/{id}', { params: { id } }),
    refetchInterval,
  });

export const refreshTasks = (): Promise<void> => queryClient.invalidateQueries({ queryKey: KEY });
export const refreshList = (): Promise<void> => queryClient.invalidateQueries({ queryKey: tasksQuery.queryKey });
