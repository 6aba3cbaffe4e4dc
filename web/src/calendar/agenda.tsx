import { Link } from '@tanstack/react-router';
import { CalendarDays, Repeat } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count } from '../../../src/core/text.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { EmptyState } from '../ui/notes.tsx';
import { Dot } from './dot.tsx';
import type { Period } from './period.ts';
import { type Calendar, type Occurrence, spanOf, titleOf } from './queries.ts';
import { addDays, asUtc, clockText, dayOf, lastDayOf, written } from './wall.ts';

const LISTED_A_DAY = 20;
const HEADING = written({ weekday: 'long', day: 'numeric', month: 'long' });

/** What to say of an event's times on one of the days that it touches. */
function timesOn(day: string, event: Occurrence): [string, string?] {
  const span = spanOf(event);
  const [starts, ends] = [dayOf(span.start) === day, lastDayOf(span) === day];
  if (span.allDay || (!starts && !ends)) return ['All day'];
  if (!starts) return ['Until', clockText(span.end)];
  if (!ends) return [clockText(span.start), 'onwards'];
  return span.start === span.end ? [clockText(span.start)] : [clockText(span.start), clockText(span.end)];
}

interface DayProps {
  day: string;
  today: string;
  events: Occurrence[];
  calendars: Calendar[];
}

function Day({ day, today, events, calendars }: DayProps): ReactNode {
  const [all, setAll] = useState(false);
  const heading = HEADING.format(asUtc(day));
  return (
    <section aria-label={heading}>
      <h3 className="mb-1.5 flex items-center gap-2 px-1 font-medium text-sm">
        {heading}
        {day === today && <Badge tone="accent">Today</Badge>}
      </h3>
      <ul className="divide-y overflow-hidden rounded-xl border bg-card">
        {(all ? events : events.slice(0, LISTED_A_DAY)).map((event) => {
          const [first, second] = timesOn(day, event);
          return (
            <li key={event.id}>
              <Link
                to="/calendar"
                search={{ id: event.id }}
                className="flex items-start gap-3 px-3.5 py-2.5 text-sm -outline-offset-2 hover:bg-hover"
              >
                <span className="w-17 shrink-0 text-[0.8125rem] tabular-nums leading-5">
                  {first} <span className="block text-muted">{second}</span>
                </span>
                <Dot calendar={calendars.find(({ id }) => id === event.calendarId)} className="mt-1.25" />
                <span className="min-w-0 flex-1">
                  <bdi className="wrap-anywhere line-clamp-2 text-left font-medium">{titleOf(event)}</bdi>
                  <bdi className="block truncate text-left text-muted">{event.location}</bdi>
                </span>
                {event.recurring && <Repeat role="img" aria-label="Repeats" className="mt-0.75 size-3.5 text-muted" />}
              </Link>
            </li>
          );
        })}
      </ul>
      {!all && events.length > LISTED_A_DAY && (
        <Button size="sm" variant="ghost" className="mt-1" onClick={() => setAll(true)}>
          {count(events.length - LISTED_A_DAY)} more
        </Button>
      )}
    </section>
  );
}

export function Agenda({ period, events, ...rest }: Omit<DayProps, 'day'> & { period: Period }): ReactNode {
  const spans = events.map((event) => ({ event, first: dayOf(event.start), last: lastDayOf(spanOf(event)) }));
  const days: ReactNode[] = [];
  for (let day = period.from; day < period.to; day = addDays(day, 1)) {
    const touching = spans.filter(({ first, last }) => first <= day && day <= last).map(({ event }) => event);
    if (touching.length > 0) days.push(<Day key={day} day={day} events={touching} {...rest} />);
  }
  if (days.length > 0) return <div className="mx-auto flex w-full max-w-3xl flex-col gap-5 pb-8">{days}</div>;
  return (
    <EmptyState icon={CalendarDays} title="Nothing on these days">
      Add an event, import an .ics file, or say in a chat, “Dentist on Friday at 3”.
    </EmptyState>
  );
}
