import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { formatTime, wallTime } from '../src/tools/time/format.ts';
import { parseTime } from '../src/tools/time/parse.ts';

/** Friday, 13:10 in Oslo, and already Saturday in Auckland. */
const NOW = new Date('2027-01-08T12:10:00Z');
const oslo = (text, now = NOW) => parseTime(text, { timeZone: 'Europe/Oslo', now, defaultHour: 9 });

afterEach(() => vi.unstubAllEnvs());

describe.each(['UTC', 'Europe/Oslo', 'America/Los_Angeles'])('on a machine in %s', (machine) => {
  test.each([
    ['2027-07-01T14:00:00', '2027-07-01T14:00'],
    ['2027-07-01 9:05', '2027-07-01T09:05'],
    ['2027-07-01T14:00Z', '2027-07-01T16:00'],
    ['2027-07-01T14:00:00-04:00', '2027-07-01T20:00'],
    ['2027-07-01T14:00[Asia/Tokyo]', '2027-07-01T07:00'],
    ['2027-07-01', '2027-07-01T09:00'],
    ['tomorrow 9am', '2027-01-09T09:00'],
    ['Tomorrow at 5:30 p.m.', '2027-01-09T17:30'],
    ['tomorrow 9am America/New_York', '2027-01-09T15:00'],
    ['tomorrow 9am UTC', '2027-01-09T10:00'],
    ['tomorrow 9am GMT+3', '2027-01-09T07:00'],
    ['in 20 minutes', '2027-01-08T13:30'],
    ['in half an hour', '2027-01-08T13:40'],
    ['the day after tomorrow at 08:15', '2027-01-10T08:15'],
    ['9am', '2027-01-09T09:00'],
    ['friday 3pm', '2027-01-08T15:00'],
    ['friday 9am', '2027-01-15T09:00'],
    ['on Monday morning', '2027-01-11T09:00'],
    ['tonight', '2027-01-08T20:00'],
    ['tonight at 8', '2027-01-08T20:00'],
    ['this afternoon', '2027-01-08T15:00'],
    ['tomorrow at noon', '2027-01-09T12:00'],
    ['25/12/2027 18:00', '2027-12-25T18:00'],
    ['July 4 at 2pm', '2027-07-04T14:00'],
  ])('"%s" is %s in Oslo', async (text, wall) => {
    vi.stubEnv('TZ', machine);
    expect(wallTime((await oslo(text)).at, 'Europe/Oslo')).toBe(wall);
  });

  test("days are the user's, and hours are real ones when the clocks change", async () => {
    vi.stubEnv('TZ', machine);
    const auckland = await parseTime('tomorrow 9am', { timeZone: 'Pacific/Auckland', now: NOW });
    expect(auckland.at).toBe('2027-01-09T20:00:00.000Z');
    expect((await oslo('in 20 minutes', new Date('2027-03-28T00:50Z'))).at).toBe('2027-03-28T01:10:00.000Z');
    expect((await oslo('tomorrow 9am', new Date('2027-03-27T12:00Z'))).at).toBe('2027-03-28T07:00:00.000Z');
    expect(await oslo('2027-03-28 02:30')).toMatchObject({
      at: '2027-03-28T01:30:00.000Z',
      remark: expect.stringContaining('skip 02:30'),
    });
    expect(await oslo('31 October 2:30am')).toMatchObject({
      at: '2027-10-31T00:30:00.000Z',
      remark: expect.stringContaining('twice'),
    });
  });
});

test.each([
  ['01/02 9am', 'day or the month first'],
  ['5.3.2027 14:00', 'day or the month first'],
  ['tomorrow at 5', '5am or 5pm'],
  ['friday at midnight', 'start or the end'],
  ['tomorrow 9am CST', 'short zone name'],
  ['9am Mars/Olympus', 'not known'],
  ['2027-02-30 10:00', 'exists'],
  ['Mon 5 March 2027 14:00', 'weekday'],
  ['every day at 9am', 'one time'],
  ['morgen um 9am', 'one time'],
  ['9-10am', 'range'],
  ['March', 'no day'],
  ['in 99999999 years', 'The time'],
  ['9'.repeat(100_000), 'too long'],
])('a doubtful time is refused with the reason (%#)', async (text, why) => {
  await expect(oslo(text)).rejects.toThrow(why);
});

test('a time as a result says it reads back as the same wall time', async () => {
  const times = fc.date({ min: new Date('2027-01-01'), max: new Date('2040-01-01'), noInvalidDate: true });
  const zones = fc.constantFrom('UTC', 'Europe/Oslo', 'Asia/Kolkata', 'America/Argentina/Salta', 'Etc/GMT+5');
  await fc.assert(
    fc.asyncProperty(times, zones, async (time, zone) => {
      const { at } = await oslo(formatTime(time.toISOString(), zone));
      expect(wallTime(at, zone)).toBe(wallTime(time.toISOString(), zone));
    }),
    { seed: 3, numRuns: 200 },
  );
});
