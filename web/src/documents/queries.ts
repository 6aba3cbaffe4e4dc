import { infiniteQueryOptions, keepPreviousData, useQuery } from '@tanstack/react-query';
import { useMe } from '../api/account.ts';
import { api } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';
import { useStore } from '../ui/store.ts';
import { createDraft, type Draft, type DraftState } from './draft.ts';
import { savers } from './open.ts';

const PAGE = 50;

const otherTabs = new BroadcastChannel('quiver.documents');
otherTabs.onmessage = () => queryClient.invalidateQueries({ queryKey: ['items', 'documents'] });

/** Says that a document was changed from this tab. */
export function announce(): void {
  for (const part of ['list', 'history', 'drafts'])
    queryClient.invalidateQueries({ queryKey: ['items', 'documents', part] });
  otherTabs.postMessage(null);
}

export const listQuery = (words: string) =>
  infiniteQueryOptions({
    queryKey: ['items', 'documents', 'list', words],
    queryFn: ({ pageParam: offset }) =>
      api('GET /api/documents', { query: { q: words || undefined, limit: PAGE, offset } }),
    initialPageParam: 0,
    getNextPageParam: (page, _, offset) => (page.more ? offset + PAGE : undefined),
    placeholderData: keepPreviousData,
  });

const drafts = new Map<string, Draft>();
const unsaved = (): Draft[] => [...drafts.values()].filter((draft) => draft.get().isDirty && !draft.get().isGone);

addEventListener('beforeunload', (event) => {
  if (unsaved().length > 0) event.preventDefault();
});
document.addEventListener('visibilitychange', () => Promise.allSettled(unsaved().map((draft) => draft.save())));

function draftOf(user: string, id: string): Draft {
  const key = `${user} ${id}`;
  const draft = drafts.get(key) ?? createDraft(id, announce);
  drafts.set(key, draft);
  savers.set(id, draft.save);
  return draft;
}

/** A mail's document goes when it is sent or discarded, which its own route tells without an error. */
async function refresh(id: string, draft: Draft): Promise<void> {
  const { saved, isDirty } = draft.get();
  if (saved?.isDraft && !isDirty && !(await api('GET /api/drafts/{id}', { params: { id } })).draft) return;
  await draft.refresh();
}

/** A document's draft, refreshed whenever items may have changed. `error` is why it could not be. */
export function useDraft(id: string): DraftState & { draft: Draft; error: unknown; retry(): void } {
  const draft = draftOf(useMe().id, id);
  const { error, refetch } = useQuery({
    queryKey: ['items', 'documents', 'one', id],
    queryFn: () => refresh(id, draft).then(() => null),
    // A query with no data yet would ignore a change that is announced during its first fetch.
    initialData: null,
    refetchOnMount: 'always',
  });
  return { ...useStore(draft), draft, error, retry: refetch };
}
