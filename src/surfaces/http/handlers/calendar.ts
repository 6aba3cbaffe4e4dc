import { NotFound } from '../../../core/errors.ts';
import type { calendarRoutes } from '../api/calendar.ts';
import type { Handlers } from '../handler.ts';

const absent = (): Promise<never> => Promise.reject(new NotFound('There is no calendar.'));

export const calendarHandlers: Handlers<keyof typeof calendarRoutes> = {
  'GET /api/calendar/calendars': absent,
  'POST /api/calendar/calendars': absent,
  'PATCH /api/calendar/calendars/{id}': absent,
  'DELETE /api/calendar/calendars/{id}': absent,
  'GET /api/calendar/events': absent,
  'POST /api/calendar/events': absent,
  'GET /api/calendar/events/{id}': absent,
  'PATCH /api/calendar/events/{id}': absent,
  'DELETE /api/calendar/events/{id}': absent,
  'POST /api/calendar/sync': absent,
  'POST /api/calendar/import': absent,
};
