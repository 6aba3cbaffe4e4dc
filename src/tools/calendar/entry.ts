/** What the lines of one VEVENT mean. */
import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import type { Entry, Length, Recurrence, Series, Time } from './event.ts';
import {
  type Component,
  childrenOf,
  type Line,
  line,
  lineOf,
  linesOf,
  param,
  paramOf,
  readDuration,
  textOf,
  wordOf,
} from './ics.ts';
import { MAX_RULES } from './limits.ts';
import { readRule } from './repeat.ts';
import { endOf, instantOf, zoneOf } from './times.ts';
import { compact, DAY, MINUTE, readWall } from './wall.ts';
import { wallIn } from './zone.ts';

type Zones = Series['zones'];

export function timeIn(source: Line, text = source.value): Time {
  const read = readWall(text);
  if (!read) throw new UsageError(`Its ${source.name} "${oneLine(text, 40)}" is not a date or time that exists.`);
  const { wall, isDate, isUtc } = read;
  const tzid = isUtc ? 'UTC' : paramOf(source, 'TZID')?.trim();
  return tzid && !isDate ? { wall, isDate, tzid } : { wall, isDate };
}

export function timeLine(name: string, { wall, isDate, tzid }: Time, more = ''): Line {
  if (isDate) return line(name, compact(wall).slice(0, 8), `;VALUE=DATE${more}`);
  if (tzid === 'UTC') return line(name, `${compact(wall)}Z`, more);
  return line(name, compact(wall), `${tzid ? param('TZID', tzid) : ''}${more}`);
}

/** The values of RDATE or EXDATE lines, each as a line of its own. */
export const listed = (event: Component, name: string): Line[] =>
  linesOf(event, name).flatMap((it) => it.value.split(',').flatMap((value) => (value.trim() ? { ...it, value } : [])));

export const firstTimeIn = (source: Line): Time => timeIn(source, source.value.replace(/\/.*/, ''));

function between(start: Time, end: Time, zones: Zones): Length {
  if (start.tzid === end.tzid || !zoneOf(start, zones) || !zoneOf(end, zones))
    return { wall: end.wall - start.wall, exact: 0 };
  return { wall: 0, exact: instantOf(end, zones, 'UTC') - instantOf(start, zones, 'UTC') };
}

function timingOf(event: Component, zones: Zones): Pick<Entry, 'start' | 'length'> {
  const [first, last] = [lineOf(event, 'DTSTART') ?? lineOf(event, 'RECURRENCE-ID'), lineOf(event, 'DTEND')];
  if (!first) throw new UsageError('It has no start (DTSTART).');
  let start = timeIn(first);
  const end = last?.value.trim() ? timeIn(last) : undefined;
  const duration = wordOf(event, 'DURATION');
  let length = end ? between(start, end, zones) : readDuration(duration || 'PT0S');
  if (!length) throw new UsageError(`Its DURATION "${oneLine(duration, 40)}" cannot be read.`);
  // A day that ends at a time is not a whole one.
  if (start.isDate && (end ? !end.isDate : length.exact % DAY !== 0))
    start = { ...end, wall: start.wall, isDate: false };
  const total = length.wall + length.exact;
  if (total < 0) {
    start = { ...start, wall: start.wall + total };
    length = { wall: Math.abs(length.wall), exact: Math.abs(length.exact) };
  }
  return { start, length: start.isDate ? { wall: Math.max(DAY, Math.abs(total)), exact: 0 } : length };
}

/** Undefined for an alarm that is set off by something else, or cannot be read. */
export function minutesBefore(
  alarm: Component,
  { start, length }: Pick<Entry, 'start' | 'length'>,
  zones: Zones,
): number | undefined {
  const trigger = lineOf(alarm, 'TRIGGER');
  if (!trigger || wordOf(alarm, 'ACTION').toUpperCase() === 'NONE') return undefined;
  const begins = instantOf(start, zones, 'UTC');
  const offset = readDuration(trigger.value.trim());
  const from = paramOf(trigger, 'RELATED')?.toUpperCase() === 'END' ? endOf(start, length, zones, 'UTC') : begins;
  const at = offset ? from + offset.wall + offset.exact : readWall(trigger.value)?.wall;
  return at === undefined ? undefined : Math.round((begins - at) / MINUTE) || 0;
}

const isFixed = (alarm: Component): boolean => readWall(wordOf(alarm, 'TRIGGER'))?.isUtc === true;

function addressIn(source: Line): string {
  const value = source.value.trim();
  return (/^mailto:/i.test(value) ? value.slice(7) : (paramOf(source, 'EMAIL') ?? value)).toLowerCase();
}

export function readEntry(event: Component, zones: Zones): Entry {
  if (event.isCutOff) throw new UsageError('It is cut off before its END:VEVENT.');
  const timing = timingOf(event, zones);
  const id = lineOf(event, 'RECURRENCE-ID');
  const alarms = childrenOf(event, 'VALARM');
  const minutesOf = (alarm: Component): number | [] => minutesBefore(alarm, timing, zones) ?? [];
  const fixedAlarms = alarms.filter(isFixed).flatMap(minutesOf);
  return {
    title: textOf(event, 'SUMMARY'),
    location: textOf(event, 'LOCATION'),
    description: textOf(event, 'DESCRIPTION'),
    ...timing,
    isCancelled: wordOf(event, 'STATUS').toUpperCase() === 'CANCELLED',
    alarms: alarms.flatMap(minutesOf),
    ...(fixedAlarms.length > 0 && { fixedAlarms }),
    attendees: linesOf(event, 'ATTENDEE').map(addressIn),
    organizer: linesOf(event, 'ORGANIZER').map(addressIn)[0] ?? '',
    ...(id && {
      replaces: { time: timeIn(id), andFollowing: paramOf(id, 'RANGE')?.toUpperCase() === 'THISANDFUTURE' },
    }),
  };
}

function addedBy(source: Line, zones: Zones): Recurrence['added'][number] {
  const [time, end] = [firstTimeIn(source), source.value.split('/')[1]?.trim()];
  return end ? { time, length: readDuration(end) ?? between(time, timeIn(source, end), zones) } : { time };
}

/** A rule that cannot be read does not hide the event: it becomes the `problem`. */
export function readRecurrence(event: Component, start: Time, zones: Zones): Recurrence | undefined {
  const textsOf = (name: string): string[] => [...new Set(linesOf(event, name).flatMap((it) => it.value.trim() || []))];
  const added = listed(event, 'RDATE').map((it) => addedBy(it, zones));
  const excluded = listed(event, 'EXDATE').map(firstTimeIn);
  const [rrule = ''] = textsOf('RRULE');
  if (!rrule && added.length + excluded.length === 0) return undefined;
  const recurrence: Recurrence = { rrule, rules: [], excludedRules: [], added, excluded };
  const rulesOf = (name: string): Recurrence['rules'] => {
    if (textsOf(name).length > MAX_RULES) throw new UsageError(`It has more than ${MAX_RULES} rules.`);
    return textsOf(name).map((text) => readRule(text, start.wall, (at) => wallIn(zoneOf(start, zones) ?? 'UTC', at)));
  };
  try {
    return { ...recurrence, rules: rulesOf('RRULE'), excludedRules: rulesOf('EXRULE') };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { ...recurrence, problem: error.message };
  }
}
