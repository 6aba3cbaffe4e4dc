import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { ArrowLeft, MessageSquare, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.ts';
import { DraftOrDocument } from '../drafts/or-document.tsx';
import { Button, buttonClass, iconButtonClass } from '../ui/button.tsx';
import { Page, PageHeader } from '../ui/page.tsx';
import { DetailsDialog } from './details-dialog.tsx';
import { DocumentList } from './list.tsx';
import { announce } from './queries.ts';

function OneDocument({ id }: { id: string }): ReactNode {
  const navigate = useNavigate();
  const back = (
    <Link to="/documents" aria-label="All documents" title="All documents" className={iconButtonClass()}>
      <ArrowLeft className="size-4.5" />
    </Link>
  );
  return (
    <>
      <PageHeader title="Documents">
        <Link to="/" search={{ document: id }} className={buttonClass({ size: 'sm' })}>
          <MessageSquare />
          Chat about it
        </Link>
      </PageHeader>
      <div className="flex min-h-0 flex-1 flex-col overflow-hidden border-t bg-card md:mx-3 md:mb-3 md:rounded-xl md:border">
        <DraftOrDocument
          key={id}
          id={id}
          leading={back}
          onDeleted={() => navigate({ to: '/documents', replace: true })}
        />
      </div>
    </>
  );
}

export function DocumentsPage(): ReactNode {
  const { id } = useSearch({ from: '/gate/shell/documents' });
  const navigate = useNavigate();
  const [creating, setCreating] = useState(false);
  if (id) return <OneDocument id={id} />;

  async function create(body: { title: string; language: string }): Promise<void> {
    const created = await api('POST /api/documents', { body });
    announce();
    await navigate({ to: '/documents', search: { id: created.id } });
  }
  const add = (
    <Button variant="primary" size="sm" icon={Plus} onClick={() => setCreating(true)}>
      New document
    </Button>
  );
  return (
    <Page title="Documents" actions={add}>
      <DocumentList />
      {creating && (
        <DetailsDialog
          heading="New document"
          action="Create"
          initial={{ title: '', language: 'markdown' }}
          onSubmit={create}
          onClose={() => setCreating(false)}
        />
      )}
    </Page>
  );
}
