import { api } from '../api/client.ts';
import type { Changes } from './draft.ts';
import { type CalendarEvent, notice } from './queries.ts';
import { askScope, type Scope } from './scope.tsx';

const EVERY_SCOPE: Scope[] = ['this', 'following', 'all'];

/** One occurrence has no rule or calendar of its own. */
function scopesFor({ calendarId, rrule }: Changes): Scope[] {
  if (calendarId) return ['all'];
  return rrule === undefined ? EVERY_SCOPE : ['following', 'all'];
}

/** Gives the event as it now is, or undefined where the user drew back. */
export async function changeEvent(event: CalendarEvent, changes: Changes): Promise<CalendarEvent | undefined> {
  if (Object.keys(changes).length === 0) return event;
  const answer = await askScope({ event, action: 'Save', scopes: scopesFor(changes) });
  if (!answer) return undefined;
  const body = { ...changes, ...answer, revision: event.revision };
  const saved = await api('PATCH /api/calendar/events/{id}', { params: { id: event.id }, body });
  notice(saved);
  return saved.event;
}

/** Gives false where the user drew back. */
export async function deleteEvent(event: CalendarEvent): Promise<boolean> {
  const answer = await askScope({ event, action: 'Delete', scopes: EVERY_SCOPE });
  if (!answer) return false;
  const query = { ...answer, revision: event.revision };
  notice(await api('DELETE /api/calendar/events/{id}', { params: { id: event.id }, query }));
  return true;
}
