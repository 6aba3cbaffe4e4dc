import { queryOptions } from '@tanstack/react-query';
import type { LinkOptions } from '@tanstack/react-router';
import type { ShownNotice } from '../../../src/surfaces/http/api/notices.ts';
import { api } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';
import { linkToItem } from '../items/links.tsx';

/** Asked for rather than streamed: a browser has six connections for all its tabs, and chats need them. */
export const POLL_MS = 5000;

export const unreadQuery = queryOptions({
  queryKey: ['notices', 'unread'],
  queryFn: () => api('GET /api/notices/unread'),
  staleTime: POLL_MS,
});

export const refreshNotices = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['notices'] });

export const markRead = (id: string): Promise<void> =>
  api('POST /api/notices/{id}/read', { params: { id } }).then(refreshNotices);

export const linkOf = ({ sessionId, item }: ShownNotice): LinkOptions | undefined =>
  sessionId ? linkToItem({ kind: 'chat', id: sessionId }) : item && linkToItem(item);

export const DESTINATIONS = { app: 'the app', telegram: 'Telegram', email: 'email', ntfy: 'ntfy' };
