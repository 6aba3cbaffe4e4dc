import { expect, test } from 'vitest';
import { importFile } from '../src/tools/calendar/import.ts';
import { EVENTS } from '../src/tools/calendar/synced.ts';
import { addAccount } from './support/account.ts';
import { openSynced } from './support/dav-sync.ts';
import { scratch } from './support/quiver.ts';
import { startRadicale } from './support/radicale.ts';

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

test('a meeting that is imported into a synced calendar tells the server to invite nobody', async (context) => {
  const { server, machine, syncNow } = await openSynced(context, EVENTS);
  await syncNow();
  const { data } = await machine.app();
  const text = event('old', 'Review\nORGANIZER:mailto:me@example.org\nATTENDEE:mailto:ada@example.org');
  const file = { path: 'old.ics', content: Buffer.from(text) };
  expect((await importFile(data, file, 'work')).added).toBe(1);
  await syncNow();
  expect((await server.all('work')).join()).toContain('ATTENDEE;SCHEDULE-AGENT=CLIENT:mailto:ada@example.org');
  expect((await importFile(data, file, 'work')).unchanged).toBe(1);
});

test('an import reaches the server of an account that has never been synced', async (context) => {
  const server = await startRadicale(context);
  await server.addCalendar('work');
  await server.addAddressBook('people');
  const machine = scratch({
    'a.ics': event('a', 'Flight'),
    'a.vcf': 'BEGIN:VCARD\nVERSION:2.1\nN:Berg;Ada\nEND:VCARD\n',
  });
  await addAccount(machine, { caldavUrl: server.url, carddavUrl: server.url });
  expect((await machine.run(['import', 'a.ics', 'a.vcf', '--calendar', 'work'])).code).toBe(0);
  expect((await server.all('work')).join()).toContain('SUMMARY:Flight');
  expect((await server.all('people')).join()).toContain('FN:Ada Berg');
});
