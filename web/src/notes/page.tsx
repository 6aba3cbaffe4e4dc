import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { ArrowLeft, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Note } from '../../../src/surfaces/http/api/notes.ts';
import { ApiError } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';
import { buttonClass } from '../ui/button.tsx';
import { EmptyState, ErrorNote } from '../ui/notes.tsx';
import { Page } from '../ui/page.tsx';
import { Loading } from '../ui/progress.tsx';
import { readDraft } from './draft.ts';
import { NoteEditor } from './editor.tsx';
import { NoteList } from './list.tsx';
import { type Filter, NEW_NOTE, noteQuery } from './queries.ts';
import { NoteView } from './view.tsx';

function OneNote({ id }: { id: string }): ReactNode {
  const navigate = useNavigate();
  const isNew = id === NEW_NOTE;
  const query = useQuery({ ...noteQuery(id), enabled: !isNew });
  const [editing, setEditing] = useState(() => isNew || readDraft(id) !== undefined);
  const isGone = query.error instanceof ApiError && query.error.status === 404;
  const note = isGone ? undefined : query.data;

  function finish(saved?: Note): void {
    if (note) setEditing(false);
    else void navigate({ to: '/notes', search: saved ? { id: saved.id } : {}, replace: true });
  }
  async function leave(): Promise<void> {
    await navigate({ to: '/notes', replace: true });
    queryClient.removeQueries(noteQuery(id));
  }
  return (
    <Page title="Notes">
      <Link to="/notes" className={`${buttonClass({ variant: 'ghost', size: 'sm' })} -mb-3 -ml-2 self-start`}>
        <ArrowLeft />
        All notes
      </Link>
      {!isGone && <ErrorNote error={query.error} onRetry={query.refetch} />}
      {query.isLoading && <Loading />}
      {editing && (note || isNew || isGone) && <NoteEditor id={id} note={note} onDone={finish} />}
      {!editing && note && <NoteView note={note} onEdit={() => setEditing(true)} onDeleted={leave} />}
      {!editing && isGone && (
        <EmptyState icon={SearchX} title="There is no such note">
          It may have been deleted, or undone.
        </EmptyState>
      )}
    </Page>
  );
}

export function NotesPage(): ReactNode {
  const { id } = useSearch({ from: '/gate/shell/notes' });
  // Held here, so that the list is as it was left when the user comes back from a note.
  const [filter, setFilter] = useState<Filter>({ words: '' });
  return id ? <OneNote key={id} id={id} /> : <NoteList filter={filter} onFilter={setFilter} />;
}
