import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportCalendars, importCalendars } from '../src/tools/calendar/transfer.ts';
import { scratch } from './support/quiver.ts';

/** A folder of .ics files, with an expected.json of `{file: {year, starts}}` for a user in UTC. */
const folder = process.env.QUIVER_TEST_CALENDARS;
const cases = folder ? Object.entries(JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'))) : [];

async function startsAfter(files, year) {
  const machine = scratch();
  const { data } = await machine.app();
  for (const _ of ['first', 'again']) await importCalendars(data, files);
  const range = { start: `${year}-01-01T00:00:00`, end: `${year + 1}-01-01T00:00:00` };
  const { events } = (await machine.call('manage_calendar', { action: 'list_events', ...range })).data;
  const exported = [];
  for await (const file of exportCalendars(data)) exported.push(file);
  return { starts: events.map(({ start }) => start.slice(0, 16)).sort(), exported };
}

test.skipIf(!folder)('real exports list their occurrences, also after an export', { timeout: 300_000 }, async () => {
  for (const [path, { year, starts }] of cases) {
    const first = await startsAfter([{ path, content: readFileSync(join(folder, path)) }], year);
    expect.soft(first.starts, path).toEqual(starts.toSorted());
    expect.soft((await startsAfter(first.exported, year)).starts, `${path}, exported`).toEqual(first.starts);
  }
});
