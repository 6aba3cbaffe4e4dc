import type { ComponentProps, ReactNode } from 'react';
import { DocumentEditor } from '../documents/editor.tsx';
import { useDraft } from '../documents/queries.ts';
import { DraftEditor } from './editor.tsx';

/** The editor that suits a document: a draft of a mail has its own. */
export function DraftOrDocument({ onDeleted, ...rest }: ComponentProps<typeof DocumentEditor>): ReactNode {
  const { saved } = useDraft(rest.id);
  return saved?.isDraft ? (
    <DraftEditor {...rest} onDone={onDeleted} />
  ) : (
    <DocumentEditor {...rest} onDeleted={onDeleted} />
  );
}
