import { infiniteQueryOptions, keepPreviousData, queryOptions } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';

const PAGE = 50;
const INDEXING_POLL_MS = 5000;

export const memoriesQuery = (words: string) =>
  infiniteQueryOptions({
    queryKey: ['items', 'memory', 'list', words],
    queryFn: ({ pageParam: offset }) =>
      api('GET /api/memory', { query: { q: words || undefined, limit: PAGE, offset } }),
    initialPageParam: 0,
    getNextPageParam: (page, _, offset) => (page.more ? offset + PAGE : undefined),
    placeholderData: keepPreviousData,
    refetchInterval({ state }) {
      const search = state.data?.pages[0]?.search;
      return Boolean(search?.pending && !search.failure) && INDEXING_POLL_MS;
    },
  });

export const memoryQuery = (id: string) =>
  queryOptions({
    queryKey: ['items', 'memory', 'one', id],
    queryFn: () => api('GET /api/memory/{id}', { params: { id } }),
  });

export const refreshMemories = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['items', 'memory'] });
