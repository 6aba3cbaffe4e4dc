import { infiniteQueryOptions, keepPreviousData, queryOptions } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';

const PAGE = 50;
const POLL_MS = 4000;

export const sessionQuery = (id: string) =>
  queryOptions({
    queryKey: ['sessions', 'one', id],
    queryFn: () => api('GET /api/sessions/{id}', { params: { id } }),
  });

export const sessionsQuery = (words: string, archived: boolean) =>
  infiniteQueryOptions({
    queryKey: ['sessions', 'list', words, archived],
    queryFn: ({ pageParam: offset }) =>
      api('GET /api/sessions', {
        query: { q: words || undefined, archived: archived ? 'true' : 'false', limit: PAGE, offset },
      }),
    initialPageParam: 0,
    getNextPageParam: (page, _, offset) => (page.more ? offset + PAGE : undefined),
    placeholderData: keepPreviousData,
    // Only the open session has a stream, so the end of a run in another is found by asking.
    refetchInterval: ({ state }) =>
      state.data?.pages.some((page) =>
        page.sessions.some(({ status }) => status === 'running' || status === 'elsewhere'),
      ) && POLL_MS,
  });

export function refreshSessions(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ['sessions'] });
}
