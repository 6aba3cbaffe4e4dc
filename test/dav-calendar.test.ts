import { expect, test } from 'vitest';
import { EVENTS } from '../src/tools/calendar/synced.ts';
import { openSynced } from './support/dav-sync.ts';

const event = (uid, summary, kind = 'VEVENT') =>
  `BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:test\nBEGIN:${kind}\nUID:${uid}\nDTSTAMP:20300101T000000Z\nDTSTART:20300304T090000Z\nSUMMARY:${summary}\nX-SEAT:12A\nEND:${kind}\nEND:VCALENDAR\n`;

test('events sync both ways, a new one goes to the synced calendar, and a conflict keeps both', async (context) => {
  const { server, machine, syncNow, undo } = await openSynced(context, EVENTS);
  const calendar = (action, args = {}) => machine.call('manage_calendar', { action, ...args });
  const listed = async () => (await calendar('list_events', { start: '2030-03-01', end: '2030-04-01' })).data.events;
  await server.put('work/flight', event('flight', 'Flight'));
  await server.put('work/task.ics', event('task', 'Task', 'VTODO'));

  await calendar('create_event', { title: 'Dentist', start: '2030-03-05T10:00' });
  expect((await server.all('work')).join()).toContain('SUMMARY:Dentist');
  expect(await syncNow()).toEqual({ problems: [], conflicts: [] });
  expect((await undo()).conflicts).toEqual([]);
  const [flight, ...others] = await listed();
  expect([flight.title, others]).toEqual(['Flight', []]);
  expect((await server.all('work')).join()).not.toContain('Dentist');

  await calendar('update_event', { id: flight.id, location: 'Gate 4' });
  expect(await server.get('work/flight')).toMatch(/LOCATION:Gate 4.*X-SEAT:12A/s);
  await server.put('work/flight', event('flight', 'Late flight'));
  expect((await calendar('update_event', { id: flight.id, title: 'My flight' })).text).toContain('both here and on');
  expect((await listed()).map(({ title }) => title).sort()).toEqual(['Late flight', 'My flight (conflicting copy)']);
  expect(await server.list('work')).toHaveLength(3);
});
