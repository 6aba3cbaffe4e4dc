import { addCalendar, calendarsOf, changeCalendar, deleteCalendar } from '../../../tools/calendar/calendars.ts';
import { zoneName } from '../../../tools/time/format.ts';
import type { calendarRoutes } from '../api/calendar.ts';
import type { Handlers } from '../handler.ts';

const byHand = () => import('../../../tools/calendar/by-hand.ts');

export const calendarHandlers: Handlers<keyof typeof calendarRoutes> = {
  async 'GET /api/calendar/calendars'({ data, outside }) {
    await (await byHand()).syncCalendars({ data, outside }, 'stale', { quiet: true });
    return { calendars: await calendarsOf(data), timeZone: zoneName(data.timeZone) };
  },
  'POST /api/calendar/calendars': ({ data, body }) => addCalendar(data, body),
  'PATCH /api/calendar/calendars/{id}': ({ data, params, body }) => changeCalendar(data, params.id, body),
  'DELETE /api/calendar/calendars/{id}': ({ data, params }) => deleteCalendar(data, params.id),
  'GET /api/calendar/events': async ({ data, outside, query }) => (await byHand()).listRange({ data, outside }, query),
  'POST /api/calendar/events': async ({ data, outside, body }) =>
    (await byHand()).addEvent({ data, outside }, { ...body, calendar: body.calendarId }),
  'GET /api/calendar/events/{id}': async ({ data, params }) => (await byHand()).readEvent(data, params.id),
  'PATCH /api/calendar/events/{id}': async ({ data, outside, params, body }) =>
    (await byHand()).saveEvent({ data, outside }, params.id, { ...body, calendar: body.calendarId }),
  'DELETE /api/calendar/events/{id}': async ({ data, outside, params, query }) =>
    (await byHand()).removeEvent({ data, outside }, params.id, query),
  'POST /api/calendar/sync': async ({ data, outside }) => (await byHand()).syncCalendars({ data, outside }, 'now'),
  async 'POST /api/calendar/import'({ data, outside, query, context }) {
    const file = { path: query.name, content: new Uint8Array(await context.req.arrayBuffer()) };
    return (await byHand()).upload({ data, outside }, file, query.calendarId);
  },
};
