import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { ArrowLeft, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Contact } from '../../../src/surfaces/http/api/contacts.ts';
import { ApiError } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';
import { buttonClass } from '../ui/button.tsx';
import { EmptyState, ErrorNote } from '../ui/notes.tsx';
import { Page } from '../ui/page.tsx';
import { Loading } from '../ui/progress.tsx';
import { readDraft } from './draft.ts';
import { ContactEditor } from './editor.tsx';
import { ContactList } from './list.tsx';
import { contactQuery, NEW_CONTACT } from './queries.ts';
import { type Syncing, SyncWarnings, useSyncing } from './sync.tsx';
import { ContactView } from './view.tsx';

function OneContact({ id, syncing }: { id: string; syncing: Syncing }): ReactNode {
  const navigate = useNavigate();
  const isNew = id === NEW_CONTACT;
  const query = useQuery({ ...contactQuery(id), enabled: !isNew });
  const [editing, setEditing] = useState(() => isNew || readDraft(id) !== undefined);
  const isGone = query.error instanceof ApiError && query.error.status === 404;
  const contact = isGone ? undefined : query.data;

  function finish(saved?: Contact): void {
    if (saved) syncing.run(false);
    if (contact) setEditing(false);
    else void navigate({ to: '/contacts', search: saved ? { id: saved.id } : {}, replace: true });
  }
  async function leave(): Promise<void> {
    await navigate({ to: '/contacts', replace: true });
    queryClient.removeQueries(contactQuery(id));
    syncing.run(false);
  }
  return (
    <Page title="Contacts">
      <Link to="/contacts" className={`${buttonClass({ variant: 'ghost', size: 'sm' })} -mb-3 -ml-2 self-start`}>
        <ArrowLeft />
        All contacts
      </Link>
      <SyncWarnings syncing={syncing} />
      {!isGone && <ErrorNote error={query.error} onRetry={query.refetch} />}
      {query.isLoading && <Loading />}
      {editing && (contact || isNew || isGone) && <ContactEditor id={id} contact={contact} onDone={finish} />}
      {!editing && contact && <ContactView contact={contact} onEdit={() => setEditing(true)} onDeleted={leave} />}
      {!editing && isGone && (
        <EmptyState icon={SearchX} title="There is no such contact">
          It may have been deleted, or undone.
        </EmptyState>
      )}
    </Page>
  );
}

export function ContactsPage(): ReactNode {
  const { id } = useSearch({ from: '/gate/shell/contacts' });
  // Held here, so that the list is as it was left when the user comes back from a contact.
  const [typed, setTyped] = useState('');
  const syncing = useSyncing();
  return id ? (
    <OneContact key={id} id={id} syncing={syncing} />
  ) : (
    <ContactList typed={typed} onType={setTyped} syncing={syncing} />
  );
}
