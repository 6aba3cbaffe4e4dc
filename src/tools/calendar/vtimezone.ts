import { Temporal } from 'temporal-polyfill';
import { findIana } from 'windows-iana';
import { UsageError } from '../../core/errors.ts';
import { type Component, line, linesOf, textLine, wordOf } from './ics.ts';
import { readRule } from './repeat.ts';
import { clockOf, compact, DAY, monthOf, offsetText, readWall, WEEKDAYS, weekdayOf, yearOf } from './wall.ts';
import { isIanaName, type Observance, readOffset, wallIn, type Zone } from './zone.ts';

/** Intl takes names such as BST and IST too, for zones that their writer may not have meant. */
const PLAIN_NAMES = /^(GMT|Z|[CEMW]ET|[A-Z]{3}\d[A-Z]{3}|[A-Z][a-z]{3,})$/;
/** Long enough for a yearly rule to fall on every weekday. */
const YEARS_AHEAD = 12;

function observanceOf(part: Component): Observance | undefined {
  const start = readWall(wordOf(part, 'DTSTART'))?.wall;
  const to = readOffset(wordOf(part, 'TZOFFSETTO'));
  if (start === undefined || to === undefined) return undefined;
  const from = readOffset(wordOf(part, 'TZOFFSETFROM')) ?? to;
  const dates = linesOf(part, 'RDATE').flatMap(({ value }) =>
    value.split(',').flatMap((it) => readWall(it)?.wall ?? []),
  );
  const text = wordOf(part, 'RRULE');
  if (!text) return { start, from, to, dates };
  try {
    const { hours, minutes, seconds, ...rule } = readRule(text, start, (instant) => instant + from);
    return rule.frequency === 'YEARLY' ? { start, from, to, dates, rule } : undefined;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** An IANA name is believed before a definition, which may be out of date or cover only some years. */
export function zoneFor(tzid: string, definition?: Component): Zone | undefined {
  if (/^(utc|z|tzone:\/\/Microsoft\/Utc)$/i.test(tzid)) return 'UTC';
  if (tzid.includes('/') && isIanaName(tzid)) return tzid;
  const parts = definition?.children.filter(({ name }) => name === 'STANDARD' || name === 'DAYLIGHT') ?? [];
  const observances = parts.flatMap((part) => observanceOf(part) ?? []);
  if (parts.length > 0 && observances.length === parts.length) return observances;
  const offset = readOffset(/^(?:GMT|UTC)([+-]\d\d:?\d\d)$/i.exec(tzid)?.[1] ?? '');
  if (offset !== undefined) return [{ start: 0, from: offset, to: offset, dates: [] }];
  const windows = findIana(tzid.replace(/ Daylight Time$/, ' Standard Time'), '001');
  // As in /mozilla.org/20050126_1/Europe/Oslo.
  const ends = [-3, -2].map((from) => tzid.split('/').slice(from).join('/')).filter((it) => it.includes('/'));
  return [...windows, ...ends, ...(PLAIN_NAMES.test(tzid) ? [tzid] : [])].find(isIanaName);
}

/** The yearly rules that give this day. */
function rulesFor(wall: number): string[] {
  const [date, weekday] = [new Date(wall).getUTCDate(), WEEKDAYS[weekdayOf(wall)]];
  const week = (first: number): number[] => Array.from({ length: 7 }, (_, index) => first + index);
  const windows = week(date - 6).filter((first) => first >= 1 && first <= 25);
  return [
    ...(monthOf(wall + 7 * DAY) === monthOf(wall) ? [] : [`BYDAY=-1${weekday}`]),
    `BYDAY=${Math.ceil(date / 7)}${weekday}`,
    ...windows.map((first) => `BYDAY=${weekday};BYMONTHDAY=${week(first).join(',')}`),
  ].map((days) => `FREQ=YEARLY;BYMONTH=${(monthOf(wall) % 12) + 1};${days}`);
}

/** Changes of the clocks in successive years that one rule gives. */
interface Run {
  from: number;
  to: number;
  first: number;
  last: number;
  rules: string[];
}

function runsOf(zone: string, firstYear: number, lastYear: number): Run[] {
  const begins = Date.UTC(firstYear, 0, 1);
  const offset = wallIn(zone, begins) - begins;
  const runs: Run[] = [{ from: offset, to: offset, first: begins, last: begins, rules: [] }];
  let change = Temporal.Instant.fromEpochMilliseconds(begins).toZonedDateTimeISO(zone).getTimeZoneTransition('next');
  for (let from = offset; change && change.year <= lastYear; change = change.getTimeZoneTransition('next')) {
    const [wall, to] = [change.epochMilliseconds + from, change.offsetNanoseconds / 1e6];
    const rules = rulesFor(wall);
    const run = runs.findLast((it) => it.from === from && it.to === to);
    const follows = run && yearOf(run.last) + 1 === yearOf(wall) && clockOf(run.last) === clockOf(wall);
    const shared = follows ? run.rules.filter((it) => rules.includes(it)) : [];
    if (run && shared.length > 0) Object.assign(run, { last: wall, rules: shared });
    else runs.push({ from, to, first: wall, last: wall, rules });
    from = to;
  }
  return runs;
}

const written = new Map<string, Component[]>();

/** A VTIMEZONE for an IANA zone, which holds from before `year` on. */
export function definitionOf(tzid: string, zone: string, year: number): Component {
  const firstYear = Math.max(1900, Math.min(2010, Math.floor((year - 1) / 10) * 10));
  const lastYear = new Date().getUTCFullYear() + YEARS_AHEAD;
  const key = `${zone.toLowerCase()} ${firstYear}`;
  const children =
    written.get(key) ??
    runsOf(zone, firstYear, lastYear).map(({ from, to, first, last, rules }) => ({
      name: to > from ? 'DAYLIGHT' : 'STANDARD',
      children: [],
      lines: [
        line('DTSTART', compact(first)),
        line('TZOFFSETFROM', offsetText(from).replace(':', '')),
        line('TZOFFSETTO', offsetText(to).replace(':', '')),
        ...(first === last
          ? []
          : [line('RRULE', `${rules[0]}${yearOf(last) < lastYear ? `;UNTIL=${compact(last - from)}Z` : ''}`)]),
      ],
    }));
  written.set(key, children);
  return { name: 'VTIMEZONE', lines: [textLine('TZID', tzid)], children };
}
