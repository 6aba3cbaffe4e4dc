import fc from 'fast-check';
import ICAL from 'ical.js';
import { expect, test } from 'vitest';
import { UsageError } from '../src/core/errors.ts';
import { parseCalendars, serialize, textLine, textOf } from '../src/tools/calendar/ics.ts';
import { newCalendar, stateOf } from '../src/tools/calendar/object.ts';
import { readRule, repeats } from '../src/tools/calendar/repeat.ts';
import { exportCalendars, importCalendars } from '../src/tools/calendar/transfer.ts';
import { definitionOf, zoneFor } from '../src/tools/calendar/vtimezone.ts';
import { compact, DAY, readWall } from '../src/tools/calendar/wall.ts';
import { wallIn } from '../src/tools/calendar/zone.ts';
import { ics, openCalendar } from './support/calendar.ts';

const fixedZone = (offset) =>
  `!BEGIN:VTIMEZONE|TZID:Custom|BEGIN:STANDARD|DTSTART:16010101T000000|TZOFFSETFROM:${offset}|TZOFFSETTO:${offset}|END:STANDARD|END:VTIMEZONE`;
const OUTLOOK_ZONE =
  '!BEGIN:VTIMEZONE|TZID:(UTC+01:00) Oslo\\, Bern|BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETFROM:+0200|TZOFFSETTO:+0100|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10|END:STANDARD|BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:+0100|TZOFFSETTO:+0200|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE';
const DAILY = 'UID:a|DTSTART;TZID=Europe/Oslo:20260601T090000|RRULE:FREQ=DAILY';

test.for([
  ['a Windows zone with no definition', ['DTSTART;TZID=W. Europe Standard Time:20260601T093000'], '06-01T07:30'],
  [
    'a defined zone',
    [OUTLOOK_ZONE, 'DTSTART;TZID="(UTC+01:00) Oslo, Bern":20260328T090000|RRULE:FREQ=DAILY;COUNT=2'],
    '03-28T08:00 03-29T07:00',
  ],
  ['a zone with a prefix', ['DTSTART;TZID=/mozilla.org/20050126_1/Asia/Tokyo:20260601T090000'], '06-01T00:00'],
  ['a floating time', ['DTSTART:20260601T090000'], '06-01T09:00'],
  [
    "the calendar's zone",
    ['!X-WR-TIMEZONE:Europe/Oslo', 'DTSTART:20260601T090000', 'DTSTART:20260328T080000Z|RRULE:FREQ=DAILY;COUNT=2'],
    '03-28T08:00 03-29T07:00 06-01T07:00',
  ],
  [
    'a time that clocks skip',
    ['DTSTART;TZID=Europe/Oslo:20260328T023000|RRULE:FREQ=DAILY;COUNT=2'],
    '03-28T01:30 03-29T01:30',
  ],
  [
    'exclusions in UTC and as dates',
    [`${DAILY};COUNT=4|EXDATE:20260602T070000Z|EXDATE;VALUE=DATE:20260603`],
    '06-01T07:00 06-04T07:00',
  ],
  ['an end that is a date', [`${DAILY};UNTIL=20260602;COUNT=-1;`], '06-01T07:00 06-02T07:00'],
  ['an end before the start', [`${DAILY};UNTIL=20260531T000000Z`], ''],
  [
    'added dates and periods',
    [`${DAILY};COUNT=1|RDATE:20260601T070000Z,20260501T100000Z|RDATE;VALUE=PERIOD:20251231T100000Z/P2D`],
    '12-31T10:00 05-01T10:00 06-01T07:00',
  ],
  ['an EXRULE', [`${DAILY};COUNT=3|EXRULE:FREQ=WEEKLY;BYDAY=TU`], '06-01T07:00 06-03T07:00'],
  [
    'a cancelled occurrence',
    [`${DAILY};COUNT=2`, 'UID:a|RECURRENCE-ID:20260602T070000Z|STATUS:CANCELLED'],
    '06-01T07:00',
  ],
  [
    'an occurrence moved in from another year',
    [
      'UID:a|DTSTART:20240101T090000Z|RRULE:FREQ=YEARLY;COUNT=2',
      'UID:a|RECURRENCE-ID:20250101T090000Z|DTSTART:20260601T090000Z',
    ],
    '06-01T09:00',
  ],
  [
    'an occurrence without its series',
    ['UID:a|RECURRENCE-ID:20260602T070000Z|DTSTART:20260603T070000Z'],
    '06-03T07:00',
  ],
  [
    'an all-day exception named by a time',
    [
      'UID:a|DTSTART:20260601|RRULE:FREQ=WEEKLY;COUNT=2',
      'UID:a|RECURRENCE-ID;TZID=GMT Standard Time:20260608T000000|DTSTART;VALUE=DATE:20260609',
    ],
    '06-01 06-09',
  ],
  [
    'all-day exceptions named by their midnight in UTC',
    [
      'UID:a|DTSTART:20260601|RRULE:FREQ=WEEKLY;COUNT=3|EXDATE:20260614T220000Z',
      'UID:a|RECURRENCE-ID:20260607T220000Z|DTSTART;VALUE=DATE:20260609',
    ],
    '06-01 06-09',
  ],
  [
    'a timed exception named by its midnight',
    [`${DAILY};COUNT=2`, 'UID:a|RECURRENCE-ID;TZID=Europe/Oslo:20260602T000000|DTSTART:20260602T120000Z'],
    '06-01T07:00 06-02T12:00',
  ],
  ['a zone that is an offset, without quotes', ['DTSTART;TZID=GMT+02:00:20260601T090000'], '06-01T07:00'],
  ['a Windows zone by its summer name', ['DTSTART;TZID=Pacific Daylight Time:20260601T090000'], '06-01T16:00'],
  [
    'a stray quote after the start',
    ['DTSTART:20260601T090000Z|ATTENDEE;CN=O"Neil:mailto:o@example.org'],
    '06-01T09:00',
  ],
  ['a parameter with no value', ['DTSTART;VALUE=DATE;:20260601|SUMMARY;QUOTED-PRINTABLE:Fair'], '06-01'],
  ['two versions of an event', ['UID:a|SEQUENCE:1|DTSTART:20260601', 'UID:a|SEQUENCE:2|DTSTART:20260602'], '06-02'],
  ['twins without a UID', ['DTSTART:20260601|RRULE:', 'DTSTART:20260601|RRULE:'], '06-01 06-01'],
  ['a date that ends at a time', ['DTSTART;VALUE=DATE:20260601|DTEND:20260603T120000Z'], '06-01T00:00'],
  ['a start and end the wrong way round', ['DTSTART:20260601T100000Z|DTEND:20260601T090000Z'], '06-01T09:00'],
  ['a rule that matches nothing', ['DTSTART:20260601|RRULE:FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30;COUNT=5'], '06-01'],
])('%s is listed once, however often it is imported', async ([, entries, expected]) => {
  const { events, load } = await openCalendar('UTC');
  for (const path of ['a.ics', 'a (1).ics'])
    expect(await load(ics(...entries), {}, path)).toEqual({ imported: [path], skipped: [] });
  expect((await events()).map(({ start }) => start.slice(5, 16)).join(' ')).toBe(expected);
});

test('what cannot be known or listed is said', async () => {
  const { calendar, load } = await openCalendar();
  await load(
    ics(
      'SUMMARY:Far|DTSTART;TZID=Olympus Mons:20260101T000000',
      'SUMMARY:Odd|DTSTART:20260601|RRULE:FREQ=DAILY;UNTL=20260603',
      'SUMMARY:Tick|DTSTART:20000101T000000Z|RRULE:FREQ=SECONDLY',
    ),
  );
  const { text } = await calendar('list_events', { start: '2026-01-01', end: '2026-12-31' });
  for (const remark of ['"Olympus Mons" is unknown', 'unknown part UNTL', '"Tick" repeats too often'])
    expect(text).toContain(remark);
});

test('a broken entry is reported, and the rest of an untidy file is imported', async () => {
  const { listed, load } = await openCalendar();
  const first = ics(
    'SUMMARY:Bad|DTSTART:20260230',
    'SUMMARY:Lost its|\u00a0space|DTSTART:20260601',
    '!BEGIN:VEVENT|SUMMARY:Cut|DTSTART:20260601',
  );
  const second = Buffer.from(ics('summary:Blå|dtstart:20260602').replaceAll('\r\n', '\n'));
  const inside = second.indexOf('å') + 1;
  const { imported, skipped } = await load(
    Buffer.concat([
      Buffer.from(`\ufeff${first}\ufeff`),
      second.subarray(0, inside),
      Buffer.from('\n '),
      second.subarray(inside),
    ]),
  );
  expect(imported).toEqual(['Work.ics']);
  expect(skipped.map(({ why }) => why)).toEqual([
    expect.stringMatching(/"Bad".*20260230/),
    expect.stringMatching(/"Cut".*cut off/),
  ]);
  expect(await listed()).toEqual(['06-01 Lost its\u00a0space', '06-02 Blå']);
  const latin = await load(Buffer.from(ics('SUMMARY:Rød|DTSTART:20260603', 'SUMMARY:Red|DTSTART:20260604'), 'latin1'));
  expect(latin).toMatchObject({ imported: ['Work.ics'], skipped: [{ why: expect.stringContaining('not UTF-8') }] });
  expect(await load('Hello')).toMatchObject({
    imported: [],
    skipped: [{ why: 'It is not an iCalendar (.ics) file.' }],
  });
});

test('a newer file updates an event, and an older one does not undo an edit', async () => {
  const { calendar, events, listed, load } = await openCalendar();
  const newer = ics('UID:a|SUMMARY:A|SEQUENCE:1|DTSTART:20260602');
  await load(ics('UID:a|SUMMARY:A|DTSTART:20260601'));
  await load(newer);
  await calendar('update_event', { id: (await events())[0].id, title: 'Mine' });
  await load(newer);
  expect(await listed()).toEqual(['06-02 Mine']);
});

test('an export gives the same events elsewhere, though two zones share a name', async () => {
  const { app, create, listed, load } = await openCalendar();
  await create('Weekly', '2026-03-23T09:00', { rrule: 'FREQ=WEEKLY;COUNT=2' });
  for (const offset of ['+0300', '-0500'])
    await load(ics(fixedZone(offset), `UID:${offset}|DTSTART;TZID=Custom:20260601T090000`));
  const files = [];
  for await (const file of exportCalendars(app.data)) files.push(file);
  expect(files.map(({ path }) => path).sort()).toEqual(['Personal.ics', 'Work.ics']);
  const other = await openCalendar();
  await importCalendars(other.app.data, files);
  expect(await other.listed()).toEqual(await listed());
  const parsed = new ICAL.Component(
    ICAL.parse(Buffer.from(files.find((it) => it.path === 'Personal.ics').content).toString()),
  );
  expect(new ICAL.Event(parsed.getFirstSubcomponent('vevent')).startDate.toJSDate().toISOString()).toBe(
    '2026-03-23T08:00:00.000Z',
  );
});

test.for([
  'Europe/Oslo',
  'America/Santiago',
  'Australia/Lord_Howe',
  'Asia/Jerusalem',
  'Asia/Kolkata',
  'America/Sao_Paulo',
])('the definition that is written for %s has its offsets', (name) => {
  const defined = zoneFor('Defined', definitionOf('Defined', name, 2026));
  const wrong = [];
  for (let at = Date.UTC(2011, 0); at < Date.UTC(2036, 0); at += 0.7 * DAY)
    if (wallIn(defined, at) !== wallIn(name, at)) wrong.push(at);
  expect(wrong).toEqual([]);
});

function expand(start, text, ...range) {
  const { wall } = readWall(start);
  return [
    ...repeats(
      readRule(text, wall, (at) => at),
      wall,
      ...range,
    ),
  ];
}

test.for([
  ['19970805', 'FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU', '19970805 19970817 19970819 19970831'],
  ['19970512', 'FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO;COUNT=3', '19970512 19980511 19990517'],
  ['19970519', 'FREQ=YEARLY;BYDAY=20MO;COUNT=3', '19970519 19980518 19990517'],
  ['19970929', 'FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2;COUNT=3', '19970929 19971030 19971127'],
  ['19970101', 'FREQ=YEARLY;INTERVAL=3;COUNT=4;BYYEARDAY=1,100,200', '19970101 19970410 19970719 20000101'],
  ['20260131', 'FREQ=MONTHLY;COUNT=3', '20260131 20260331 20260531'],
  ['20240229', 'FREQ=YEARLY;COUNT=2', '20240229 20280229'],
])('%s with %s', ([start, rule, expected]) => {
  expect(expand(start, rule).map((it) => compact(it).slice(0, 8))).toEqual(expected.split(' '));
});

test('rules give what ical.js gives, from wherever they are entered', () => {
  const days = [
    'WEEKLY',
    'WEEKLY;BYDAY=MO,FR,SU',
    'DAILY',
    'DAILY;BYDAY=TU,WE',
    'HOURLY',
    'MONTHLY;BYDAY=-1FR',
    'MONTHLY;BYMONTHDAY=1,15',
    'YEARLY;BYMONTH=3;BYDAY=2SU',
  ];
  const cases = [
    fc.constantFrom(...days),
    fc.integer({ min: 1, max: 5 }),
    fc.integer({ min: 0, max: 20_000 }),
    fc.nat(11),
  ];
  const agrees = (pattern, interval, day, entered) => {
    const start = compact(expand(compact(day * DAY + 34_200_000), `FREQ=${pattern};COUNT=1`)[0]);
    const text = `FREQ=${pattern};INTERVAL=${interval};COUNT=12`;
    const iterator = ICAL.Recur.fromString(text).iterator(ICAL.Time.fromJSDate(new Date(readWall(start).wall), true));
    const theirs = Array.from({ length: 12 }, () => iterator.next().toUnixTime() * 1000);
    expect(expand(start, text, theirs[entered] - 1)).toEqual(theirs.slice(entered));
  };
  fc.assert(fc.property(...cases, agrees), { seed: 1, numRuns: 200 });
});

test('any text survives being written, and a damaged file is read or refused in words', () => {
  const survives = (text) => {
    const written = serialize(newCalendar([{ name: 'VEVENT', lines: [textLine('SUMMARY', text)], children: [] }]));
    expect(written.split('\r\n').every((row) => Buffer.byteLength(row) <= 75)).toBe(true);
    expect(textOf(parseCalendars(written)[0].children[0], 'SUMMARY')).toBe(text);
  };
  const unit = fc.constantFrom(...'an,;:\\"\n é東🧑\u2028', 'END:VEVENT');
  fc.assert(fc.property(fc.string({ unit, maxLength: 200, size: 'max' }), survives), { seed: 1 });

  const whole = ics(
    OUTLOOK_ZONE,
    'UID:a|DTSTART;TZID="(UTC+01:00) Oslo, Bern":20260328T090000|DURATION:P1DT1H|RRULE:FREQ=MONTHLY;INTERVAL=2;COUNT=2;BYDAY=1MO|RDATE:20260101T000000Z/PT1H|BEGIN:VALARM|TRIGGER:-PT5M|END:VALARM',
  );
  const copes = (at, cut, added) => {
    try {
      stateOf(whole.slice(0, at) + added + whole.slice(at + cut), '');
    } catch (error) {
      expect(error).toBeInstanceOf(UsageError);
    }
  };
  const damage = fc.constantFrom('', '9', '99999999', '-', ';', '"', '\n', '=', '0');
  fc.assert(fc.property(fc.nat(whole.length), fc.nat(4), damage, copes), { seed: 1, numRuns: 2000 });
});
