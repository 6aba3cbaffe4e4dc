/** Changes to one VEVENT, which leave its other lines as they are. */
import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { minutesBefore, readEntry, timeLine } from './entry.ts';
import type { Series, Time } from './event.ts';
import { type Component, line, lineOf, put, remove, textLine, withoutParams } from './ics.ts';
import { nextRepeat, readRule } from './repeat.ts';
import { parseRule, withParts } from './rule.ts';
import { zoneOf } from './times.ts';
import type { Timing } from './timing.ts';
import { compact, DAY, SECOND } from './wall.ts';
import { instantIn, wallIn } from './zone.ts';

type Zones = Series['zones'];

export interface Details {
  title?: string;
  location?: string;
  description?: string;
  /** Minutes before the start. */
  alarms?: number[];
}

const PROPERTIES = { title: 'SUMMARY', location: 'LOCATION', description: 'DESCRIPTION' } as const;
/** Other forms of the same thing, which some programs show in its place. */
const ECHOES = { title: [], location: ['X-APPLE-STRUCTURED-LOCATION', 'GEO'], description: ['X-ALT-DESC'] };

function setAlarms(event: Component, wanted: number[], zones: Zones): void {
  const entry = readEntry(event, zones);
  event.children = event.children.filter((child) => {
    const minutes = child.name === 'VALARM' ? minutesBefore(child, entry, zones) : undefined;
    return minutes === undefined || wanted.includes(minutes);
  });
  for (const minutes of new Set(wanted)) {
    const trigger = line('TRIGGER', `${minutes > 0 ? '-' : ''}PT${Math.abs(minutes)}M`);
    const lines = [line('ACTION', 'DISPLAY'), line('DESCRIPTION', 'Reminder'), trigger];
    if (!entry.alarms.includes(minutes)) event.children.push({ name: 'VALARM', lines, children: [] });
  }
}

export function setDetails(event: Component, details: Details, zones: Zones): void {
  const entry = readEntry(event, zones);
  for (const field of ['title', 'location', 'description'] as const) {
    const [text, name] = [details[field], PROPERTIES[field]];
    if (text === undefined || text === entry[field]) continue;
    const before = lineOf(event, name);
    if (text) put(event, textLine(name, text, before && withoutParams(before, ['ALTREP', 'ENCODING', 'CHARSET'])));
    remove(event, ...ECHOES[field], ...(text ? [] : [name]));
  }
  if (details.alarms) setAlarms(event, details.alarms, zones);
}

export function setTimes(event: Component, start: Time, end: Time): void {
  put(event, timeLine('DTSTART', start));
  remove(event, 'DURATION');
  // An end must be later than the start.
  if (end.wall === start.wall && end.tzid === start.tzid) remove(event, 'DTEND');
  else put(event, timeLine('DTEND', end));
  const allDay = lineOf(event, 'X-MICROSOFT-CDO-ALLDAYEVENT');
  if (allDay) allDay.value = start.isDate ? 'TRUE' : 'FALSE';
}

/** The start and the end in the zone of `like` or, where that is a date or missing, in the user's. */
export function timesOf(timing: Timing, like: Time | undefined, zones: Zones, home: string): [Time, Time] {
  const keeps = like && !like.isDate && !timing.zone;
  const tzid = keeps ? like.tzid : (timing.zone ?? home);
  const zone = keeps ? (zoneOf(like, zones) ?? home) : (timing.zone ?? home);
  const timeAt = (at: number): Time => {
    if (timing.allDay) return { wall: at, isDate: true };
    const wall = wallIn(zone, at);
    // A wall time that clocks show twice always means the first.
    return instantIn(zone, wall) === at ? { wall, isDate: false, tzid } : { wall: at, isDate: false, tzid: 'UTC' };
  };
  return [timeAt(timing.start), timeAt(timing.end)];
}

/** An UNTIL has to be a date, in UTC or floating, as the start is. */
export function untilText(wall: number, start: Time, zones: Zones): string {
  const zone = zoneOf(start, zones);
  return start.isDate ? compact(wall).slice(0, 8) : zone ? `${compact(instantIn(zone, wall))}Z` : compact(wall);
}

/** Sets a rule that was asked for, and moves the start to the first time that the rule gives. True if it moved. */
export function setRule(event: Component, given: string, zones: Zones): boolean {
  const text = /^[a-z]+ly$/i.test(given.trim()) ? `FREQ=${given}` : given;
  const { start, length } = readEntry(event, zones);
  const { pattern, count, until } = parseRule(text);
  const refusal = (why: string): UsageError =>
    new UsageError(`Nothing was done: the rule "${oneLine(text, 80)}" ${why}.`);
  if (count && until) throw refusal('can have a COUNT or an UNTIL, but not both');
  if (start.isDate && (/^(SEC|MIN|HOU)/.test(pattern.frequency) || pattern.hours || pattern.minutes || pattern.seconds))
    throw refusal('has times of day, which an all-day event has not');
  const rule = readRule(withParts(text, { COUNT: undefined }), start.wall, (at) =>
    wallIn(zoneOf(start, zones) ?? 'UTC', at),
  );
  const first = nextRepeat({ ...rule, interval: 1 }, start.wall);
  if (first === undefined) throw refusal('gives no day from the start on');
  const last = Math.min(rule.last, Date.UTC(9999, 0) + DAY - SECOND);
  put(
    event,
    line('RRULE', withParts(text, { COUNT: count?.toString(), UNTIL: until && untilText(last, start, zones) })),
  );
  if (first === start.wall) return false;
  setTimes(event, { ...start, wall: first }, { ...start, wall: first + length.wall + length.exact });
  return true;
}
