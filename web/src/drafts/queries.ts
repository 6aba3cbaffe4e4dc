import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import type { Draft } from '../../../src/surfaces/http/api/drafts.ts';
import { api, type RequestOf } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';

const PAGE = 50;
/** A draft is a document, and is refreshed with those. */
const KEY = ['items', 'documents', 'drafts'];

export const draftQuery = (id: string) =>
  queryOptions({ queryKey: [...KEY, 'one', id], queryFn: () => api('GET /api/drafts/{id}', { params: { id } }) });

export const draftsQuery = () =>
  infiniteQueryOptions({
    queryKey: [...KEY, 'list'],
    queryFn: ({ pageParam: offset }) => api('GET /api/drafts', { query: { limit: PAGE, offset } }),
    initialPageParam: 0,
    getNextPageParam: (page, _, offset) => (page.more ? offset + PAGE : undefined),
  });

/** Takes in a draft as the server has just given it. */
export async function received(draft: Draft): Promise<Draft> {
  const { queryKey } = draftQuery(draft.id);
  await queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData(queryKey, { draft });
  queryClient.invalidateQueries({ queryKey: [...KEY, 'list'] });
  return draft;
}

/** An empty draft or, with `replyTo`, the reply to the message with that uid. */
export const startDraft = (body: RequestOf<'POST /api/drafts'>['body'] = {}): Promise<Draft> =>
  api('POST /api/drafts', { body }).then(received);
