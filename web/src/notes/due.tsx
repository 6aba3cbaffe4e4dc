import { Link } from '@tanstack/react-router';
import { AlarmClock } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ResponseOf } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { reminderText } from './facts.tsx';
import { setOn } from './queries.ts';

const LISTED = 4;

export function Due({ notes }: { notes: ResponseOf<'GET /api/notes/overview'>['due'] }): ReactNode {
  const [all, setAll] = useState(false);
  if (notes.length === 0) return null;
  return (
    <section aria-label="Due" className="divide-y rounded-xl border bg-card">
      {(all ? notes : notes.slice(0, LISTED)).map(({ id, revision, name, overdue, reminder }) => (
        <div key={id} className="flex items-center gap-3 py-2 pr-2.5 pl-4 text-sm">
          <AlarmClock className={overdue ? 'text-danger' : 'text-accent'} />
          <div className="flex min-w-0 flex-1 gap-x-3 max-sm:flex-col">
            <Link to="/notes" search={{ id }} className="truncate font-medium hover:underline">
              {name}
            </Link>
            <span className={`shrink-0 ${overdue ? 'text-danger' : 'text-muted'}`}>
              {overdue ? 'Overdue' : 'Due today'} · {reminder && reminderText(reminder)}
            </span>
          </div>
          <Button
            size="sm"
            variant="ghost"
            aria-label={`Clear the reminder of ${name}`}
            onClick={() => setOn({ id, revision }, { remindAt: null })}
          >
            Clear
          </Button>
        </div>
      ))}
      {!all && notes.length > LISTED && (
        <div className="p-1.5">
          <Button size="sm" variant="ghost" onClick={() => setAll(true)}>
            Show more that are due
          </Button>
        </div>
      )}
    </section>
  );
}
