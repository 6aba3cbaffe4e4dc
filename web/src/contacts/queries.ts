import { infiniteQueryOptions, keepPreviousData, queryOptions } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';

const PAGE = 100;

/** Stands in the address for a contact that has not been saved. */
export const NEW_CONTACT = 'new';

export const contactsQuery = (words: string) =>
  infiniteQueryOptions({
    queryKey: ['items', 'contacts', 'list', words],
    queryFn: ({ pageParam: offset }) =>
      api('GET /api/contacts', { query: { q: words || undefined, limit: PAGE, offset } }),
    initialPageParam: 0,
    getNextPageParam: (page, _, offset) => (page.more ? offset + PAGE : undefined),
    placeholderData: keepPreviousData,
  });

export const booksQuery = queryOptions({
  queryKey: ['items', 'contacts', 'books'],
  queryFn: async () => (await api('GET /api/contacts/books')).books,
});

export const contactQuery = (id: string) =>
  queryOptions({
    queryKey: ['items', 'contacts', 'one', id],
    queryFn: () => api('GET /api/contacts/{id}', { params: { id } }),
  });

export const refreshContacts = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['items', 'contacts'] });
