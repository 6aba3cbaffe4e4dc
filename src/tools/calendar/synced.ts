/** This loads ical.js, so it is imported only when it is needed. */
import { randomUUID } from 'node:crypto';
import { CALENDAR, type Synced } from '../dav/resource.ts';
import { EVENT, type EventState } from './event.ts';
import { line, put, remove, textLine, textOf } from './ics.ts';
import { close, eventsOf, open, stateOf } from './object.ts';

function conflictCopy(raw: string): string {
  const calendar = open(raw);
  const uid = randomUUID();
  for (const event of eventsOf(calendar)) {
    put(event, line('UID', uid));
    put(event, textLine('SUMMARY', `${textOf(event, 'SUMMARY')} (conflicting copy)`.trim()));
    // A server would invite them to the copy, so they are kept under names that it does not act on.
    for (const it of event.lines)
      if (it.name === 'ATTENDEE' || it.name === 'ORGANIZER') it.name = `X-QUIVER-${it.name}`;
  }
  remove(calendar, 'METHOD');
  return close(calendar);
}

export const EVENTS: Synced<EventState> = {
  protocol: 'caldav',
  collections: CALENDAR,
  items: EVENT,
  stateOf,
  conflictCopy,
};
