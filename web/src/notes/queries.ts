import { infiniteQueryOptions, keepPreviousData, queryOptions } from '@tanstack/react-query';
import type { Note } from '../../../src/surfaces/http/api/notes.ts';
import { api } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';
import { toastError } from '../ui/toast.tsx';

const PAGE = 48;
const DUE_POLL_MS = 30_000;

/** Stands in the address for a note that has not been saved. */
export const NEW_NOTE = 'new';

export interface Filter {
  words: string;
  label?: string;
  reminders?: boolean;
}

export const notesQuery = ({ words, label, reminders }: Filter) =>
  infiniteQueryOptions({
    queryKey: ['items', 'notes', 'list', words, label, reminders],
    queryFn: ({ pageParam: offset }) =>
      api('GET /api/notes', {
        query: { q: words || undefined, label, reminders: reminders ? 'true' : undefined, limit: PAGE, offset },
      }),
    initialPageParam: 0,
    getNextPageParam: (page, _, offset) => (page.more ? offset + PAGE : undefined),
    placeholderData: keepPreviousData,
  });

export const overviewQuery = queryOptions({
  queryKey: ['items', 'notes', 'overview'],
  queryFn: () => api('GET /api/notes/overview'),
  refetchInterval: DUE_POLL_MS,
});

export const noteQuery = (id: string) =>
  queryOptions({
    queryKey: ['items', 'notes', 'one', id],
    queryFn: () => api('GET /api/notes/{id}', { params: { id } }),
  });

export const refreshNotes = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['items', 'notes'] });

/** For a change that one press makes. */
export async function setOn(
  { id, revision }: Pick<Note, 'id' | 'revision'>,
  fields: { pinned?: boolean; remindAt?: null },
): Promise<void> {
  await api('PATCH /api/notes/{id}', { params: { id }, body: { revision, ...fields } }).catch(toastError);
  await refreshNotes();
}
