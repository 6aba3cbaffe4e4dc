import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { ListedNote } from '../../../src/surfaces/http/api/notes.ts';
import { Badge } from '../ui/badge.tsx';
import { NoteBody } from './body.tsx';
import { readDraft } from './draft.ts';
import { Facts, PinButton } from './facts.tsx';

/** The title's link covers the card; what can be pressed in it lies above that. */
export function NoteCard({ note }: { note: ListedNote }): ReactNode {
  const { id, title, content, cut, excerpt } = note;
  return (
    <li className="relative flex min-w-0 flex-col gap-2 rounded-xl border bg-card p-4 pt-3 text-sm hover:border-edge [&_.prose_:is(h3,h4)]:text-sm [&_.prose_a]:relative">
      <div className="flex items-start gap-2">
        <h2 dir="auto" className="wrap-anywhere line-clamp-2 min-w-0 flex-1 pt-0.5 font-semibold text-[0.9375rem]">
          <Link to="/notes" search={{ id }} className="after:absolute after:inset-0">
            {title.trim() || <span className="font-normal text-muted">Untitled</span>}
          </Link>
        </h2>
        <div className="-mr-1.5 flex items-center gap-1">
          {readDraft(id) && <Badge tone="warn">Unsaved edit</Badge>}
          <PinButton note={note} size="sm" />
        </div>
      </div>
      <div className="flex-1">
        <NoteBody id={id} content={content} />
        {cut && <p className="wrap-anywhere mt-1.5 text-muted">{excerpt ? `Found: ${excerpt}` : 'More…'}</p>}
      </div>
      <Facts note={note} />
    </li>
  );
}
