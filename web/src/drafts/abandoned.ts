import { api } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';
import { savers } from '../documents/open.ts';
import { typingIn } from './fields.ts';
import { draftsQuery } from './queries.ts';

/** For a draft that the user has left: removes it if nothing was put into it. */
export async function discardIfEmpty(id: string): Promise<void> {
  const params = { id };
  await Promise.all([savers.get(id)?.(), typingIn(id).save()]);
  const { draft } = await api('GET /api/drafts/{id}', { params });
  if (!draft || draft.attachments.length > 0 || queryClient.isMutating({ mutationKey: ['attach to draft', id] }))
    return;
  if ([draft.to, draft.cc, draft.bcc, draft.subject, draft.body].some((it) => it.trim())) return;
  await api('DELETE /api/drafts/{id}', { params });
  await queryClient.invalidateQueries({ queryKey: draftsQuery().queryKey });
}
