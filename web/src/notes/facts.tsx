import { AlarmClock, Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Note } from '../../../src/surfaces/http/api/notes.ts';
import { Badge } from '../ui/badge.tsx';
import { IconButton } from '../ui/button.tsx';
import { setOn } from './queries.ts';

type Reminder = NonNullable<Note['reminder']>;

/** In the account's time zone, which need not be the browser's. */
export function reminderText({ wall }: Reminder): string {
  const year = wall.startsWith(String(new Date().getFullYear())) ? undefined : 'numeric';
  const day = { weekday: 'short', day: 'numeric', month: 'short', year } as const;
  return new Date(`${wall}Z`).toLocaleString(undefined, {
    ...day,
    hour: 'numeric',
    minute: '2-digit',
    timeZone: 'UTC',
  });
}

/** A note's reminder and labels. */
export function Facts({ note: { reminder, labels } }: { note: Note }): ReactNode {
  if (!reminder && labels.length === 0) return null;
  const isOverdue = reminder !== null && Date.parse(reminder.at) <= Date.now();
  return (
    <div className="flex flex-wrap gap-1.5">
      {reminder && (
        <Badge tone={isOverdue ? 'danger' : 'accent'}>
          <AlarmClock role="img" aria-label="Reminder:" />
          {isOverdue && 'Overdue · '}
          {reminderText(reminder)}
        </Badge>
      )}
      {labels.map((label) => (
        <Badge key={label}>
          <span className="max-w-48 truncate">{label}</span>
        </Badge>
      ))}
    </div>
  );
}

export function PinButton({ note, size }: { note: Note; size?: 'sm' }): ReactNode {
  return (
    <IconButton
      icon={Pin}
      label="Pin"
      size={size}
      aria-pressed={note.pinned}
      className="relative aria-pressed:*:fill-current"
      onClick={() => setOn(note, { pinned: !note.pinned })}
    />
  );
}
