import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import type { MailFolder, MailMessage, MailSummary } from '../../../src/surfaces/http/api/mail.ts';
import { api, type ResponseOf } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';

export type { MailFolder, MailMessage, MailSummary };
export type MailAccount = ResponseOf<'GET /api/mail/accounts'>[number];

const PAGE = 50;
const POLL_MS = 60_000;

/** In the address, this comes before the id of a draft. */
export const DRAFT = 'draft-';

export const LISTS = ['items', 'mail', 'list'];
export const FOLDERS = ['items', 'mail', 'folders'];

export interface Filter {
  /** Its id. Without one, every account. */
  account?: string;
  /** A path or a role. Without one, the inbox, or for a search every folder. */
  folder?: string;
  words: string;
  unread?: boolean;
}

export const accountsQuery = queryOptions({
  queryKey: ['items', 'mail', 'accounts'],
  queryFn: () => api('GET /api/mail/accounts'),
});

export const foldersQuery = (account: string | undefined) =>
  queryOptions({
    queryKey: [...FOLDERS, account],
    queryFn: () => api('GET /api/mail/folders', { query: { account } }),
    enabled: account !== undefined,
    staleTime: POLL_MS,
    refetchInterval: ({ state }) => !state.error && POLL_MS,
  });

export const messagesQuery = ({ account, folder, words, unread }: Filter) =>
  infiniteQueryOptions({
    queryKey: [...LISTS, account, folder, words, unread],
    queryFn: ({ pageParam: offset }) =>
      api('GET /api/mail/messages', {
        query: { account, folder, q: words || undefined, unread: unread ? 'true' : undefined, limit: PAGE, offset },
        // An attempt to connect is what sets or clears an account's problem.
      }).finally(() => void queryClient.invalidateQueries(accountsQuery)),
    initialPageParam: 0,
    getNextPageParam: (page, _, offset) => (page.more ? offset + PAGE : undefined),
    // A server that refuses the password is not asked again and again.
    refetchInterval: ({ state }) => !words && !state.error && state.data?.pages[0]?.problems.length === 0 && POLL_MS,
  });

export const messageQuery = (id: string) =>
  queryOptions({
    queryKey: ['items', 'mail', 'message', id],
    queryFn: () => api('GET /api/mail/messages/{id}', { params: { id } }),
    refetchOnWindowFocus: false,
    gcTime: 0,
  });

export const refreshMail = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['items', 'mail'] });
