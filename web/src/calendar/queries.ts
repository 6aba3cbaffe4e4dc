import { keepPreviousData, queryOptions } from '@tanstack/react-query';
import type { Calendar, CalendarEvent, Occurrence } from '../../../src/surfaces/http/api/calendar.ts';
import { api, type ResponseOf } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';
import { createStore } from '../ui/store.ts';
import type { Period } from './period.ts';
import type { Span } from './wall.ts';

export type { Calendar, CalendarEvent, Occurrence };
export type SyncReport = ResponseOf<'POST /api/calendar/sync'>;

const POLL_MS = 60_000;

/** The server tells of a conflict once, so these stay until they are dismissed. */
export const notices = createStore<string[]>([]);

export function notice({ sync, remarks = [] }: { sync: SyncReport; remarks?: string[] }): void {
  notices.set([...new Set([...notices.get(), ...sync.conflicts, ...remarks])]);
}

export const calendarsQuery = queryOptions({
  queryKey: ['items', 'calendar', 'calendars'],
  queryFn: () => api('GET /api/calendar/calendars'),
});

export const eventsQuery = ({ from, to }: Period, zone: string) =>
  queryOptions({
    queryKey: ['items', 'calendar', 'events', from, to, zone],
    async queryFn() {
      const found = await api('GET /api/calendar/events', { query: { start: from, end: to } });
      notice({ sync: found.sync });
      // Listing syncs, which can bring new calendars.
      void queryClient.invalidateQueries(calendarsQuery);
      return found;
    },
    placeholderData: keepPreviousData,
    refetchInterval: POLL_MS,
  });

export const eventQuery = (id: string) =>
  queryOptions({
    queryKey: ['items', 'calendar', 'event', id],
    queryFn: () => api('GET /api/calendar/events/{id}', { params: { id } }),
    gcTime: 0,
  });

export const refreshCalendar = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['items', 'calendar'] });

/** The server writes times in the user's zone, so the wall time is what stands before the seconds. */
export const spanOf = ({ allDay, start, end }: Span): Span => ({
  allDay,
  start: start.slice(0, 16),
  end: end.slice(0, 16),
});

export const titleOf = ({ title }: Occurrence): string => title.trim() || 'Untitled';

export const colorOf = (calendar: Calendar | undefined): string => calendar?.color ?? 'var(--color-accent)';

export const nameOf = ({ name, account }: Calendar): string => (account ? `${name} (${account})` : name);
