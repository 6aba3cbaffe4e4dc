import { EVENT } from '../../src/tools/calendar/event.ts';
import { importCalendars } from '../../src/tools/calendar/transfer.ts';
import { scratch } from './quiver.ts';

/** Each entry is the lines of a VEVENT with `|` between them, or, where it starts with `!`, lines of the calendar. */
export const ics = (...entries) =>
  [
    'BEGIN:VCALENDAR|VERSION:2.0|PRODID:-//Test//EN',
    ...entries.map((it) => (it[0] === '!' ? it.slice(1) : `BEGIN:VEVENT|${it}|END:VEVENT`)),
    'END:VCALENDAR|',
  ]
    .join('|')
    .replaceAll('|', '\r\n');

/** A user in `timezone`, with short ways to use their calendar. */
export async function openCalendar(timezone = 'Europe/Oslo') {
  const machine = scratch();
  machine.configure({ timezone });
  const app = await machine.app();
  const calendar = (action, args = {}, options = {}) => machine.call('manage_calendar', { action, ...args }, options);
  const events = async (start = '2026-01-01', end = '2026-12-31') =>
    (await calendar('list_events', { start, end })).data.events;
  return {
    machine,
    app,
    calendar,
    events,
    /** As `09-18T14:00 Dentist`. */
    listed: async (...range) => (await events(...range)).map(({ start, title }) => `${start.slice(5, 16)} ${title}`),
    create: async (title, start, more = {}) =>
      (await calendar('create_event', { title, start, ...more })).data.events[0].id,
    load: (text, options = {}, path = 'Work.ics') =>
      importCalendars(app.data, [{ path, content: Buffer.from(text) }], options),
    raws: async () => (await app.data.shelf(EVENT).list({ limit: 100 })).map(({ state }) => state.raw),
    undo: async () => (await app.undo({ id: '', force: false, signal: new AbortController().signal })).report,
  };
}
