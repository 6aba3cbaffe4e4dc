/** The iCalendar object of one UID: opened for editing, read, and written back. */
import { UsageError } from '../../core/errors.ts';
import { count } from '../../core/text.ts';
import { firstTimeIn, listed, readEntry, readRecurrence, timeLine } from './entry.ts';
import type { Entry, EventState, Series } from './event.ts';
import {
  type Component,
  childrenOf,
  type Line,
  line,
  lineOf,
  param,
  paramOf,
  parseCalendars,
  put,
  remove,
  serialize,
  textOf,
  withoutParams,
  wordOf,
} from './ics.ts';
import { MAX_EVENT_CHARS } from './limits.ts';
import { hasSlot } from './occurrences.ts';
import { slotOf } from './times.ts';
import { definitionOf, zoneFor } from './vtimezone.ts';
import { clockOf, compact, DAY, END_OF_TIME, readWall, yearOf } from './wall.ts';
import { wallIn } from './zone.ts';

const TIMES = ['DTSTART', 'DTEND', 'RECURRENCE-ID', 'RDATE', 'EXDATE'];

export const newCalendar = (children: Component[]): Component => ({
  name: 'VCALENDAR',
  lines: [line('VERSION', '2.0'), line('PRODID', '-//Quiver//Calendar//EN')],
  children,
});

export const eventsOf = (calendar: Component): Component[] => childrenOf(calendar, 'VEVENT');
export const sequenceOf = (event: Component): number => Number.parseInt(wordOf(event, 'SEQUENCE'), 10) || 0;

export const tzidsIn = (events: Component[]): Set<string> =>
  new Set(events.flatMap(({ lines }) => lines.flatMap((it) => paramOf(it, 'TZID')?.trim() || [])));

export const definitionIn = (calendar: Component, tzid: string): Component | undefined =>
  childrenOf(calendar, 'VTIMEZONE').find((it) => textOf(it, 'TZID').trim() === tzid);

export function zonesOf(calendar: Component): Series['zones'] {
  return [...tzidsIn(eventsOf(calendar))].sort().flatMap((tzid) => {
    const zone = zoneFor(tzid, definitionIn(calendar, tzid));
    return zone ? { tzid, zone } : [];
  });
}

/**
 * X-WR-TIMEZONE is the zone of times that name none, and the one whose clocks a series in UTC follows. It is written
 * into the times themselves, since servers drop it and an export holds events from many files.
 */
export function applyCalendarZone(calendar: Component): void {
  const tzid = textOf(calendar, 'X-WR-TIMEZONE').trim();
  const zone = tzid && zoneFor(tzid, definitionIn(calendar, tzid));
  if (!zone) return;
  remove(calendar, 'X-WR-TIMEZONE');
  for (const event of eventsOf(calendar)) {
    event.lines = event.lines.map((it): Line => {
      const read = TIMES.includes(it.name) && !paramOf(it, 'TZID') && readWall(it.value.replace(/[,/].*/, ''));
      if (!read || read.isDate) return it;
      if (!read.isUtc) return { ...it, params: it.params + param('TZID', tzid) };
      const follows = it.name === 'DTSTART' && wordOf(event, 'RRULE');
      return follows ? timeLine(it.name, { wall: wallIn(zone, read.wall), isDate: false, tzid }) : it;
    });
  }
}

/**
 * Exchange names an occurrence by its midnight: in UTC for an all-day series, and in the series' zone for a timed one.
 * Where the series has nothing at such a time, the exception is rewritten to name the occurrence that is meant.
 */
function alignExceptions(calendar: Component): void {
  const events = eventsOf(calendar);
  if (events.length < 2 && !events.some((it) => lineOf(it, 'EXDATE'))) return;
  const series = read(calendar);
  const [{ start }] = series.entries;
  const aligned = (source: Line): Line => {
    const time = firstTimeIn(source);
    const slot = slotOf(time, start, series.zones);
    const isMidnight = start.isDate ? time.tzid === 'UTC' && clockOf(time.wall) > DAY / 2 : clockOf(slot) === 0;
    const wall = slot + (start.isDate ? DAY : clockOf(start.wall));
    if (!isMidnight || hasSlot(series, slot) || !hasSlot(series, wall)) return source;
    return timeLine(source.name, { ...start, wall }, withoutParams(source, ['TZID', 'VALUE']));
  };
  for (const event of events) event.lines = event.lines.map((it) => (it.name === 'RECURRENCE-ID' ? aligned(it) : it));
  const main = series.componentOf(series.entries[0]);
  if (series.recurrence && listed(main, 'EXDATE').some((it) => aligned(it) !== it))
    changeDates(main, 'EXDATE', (_, it) => aligned(it));
}

export function open(raw: string): Component {
  if (raw.length > MAX_EVENT_CHARS) throw new UsageError(`It has more than ${count(MAX_EVENT_CHARS)} characters.`);
  const [calendar = newCalendar([])] = parseCalendars(raw);
  applyCalendarZone(calendar);
  alignExceptions(calendar);
  return calendar;
}

/** The text, with a definition of each zone that it uses. */
export function close(calendar: Component): string {
  const years = eventsOf(calendar).map((it) => yearOf(readWall(wordOf(it, 'DTSTART'))?.wall ?? Date.now()));
  const missing = zonesOf(calendar).flatMap(({ tzid, zone }) =>
    typeof zone === 'string' && !definitionIn(calendar, tzid) ? definitionOf(tzid, zone, Math.min(...years)) : [],
  );
  return serialize({ ...calendar, children: [...missing, ...calendar.children] });
}

export interface Reading extends Series {
  componentOf(entry: Entry): Component;
}

/** Where a file has several versions of one entry, the highest SEQUENCE counts. */
export function read(calendar: Component): Reading {
  const zones = zonesOf(calendar);
  const all = eventsOf(calendar)
    .map((component) => ({ component, entry: readEntry(component, zones), sequence: sequenceOf(component) }))
    .sort((a, b) => b.sequence - a.sequence);
  const main =
    all.find(({ entry }) => !entry.replaces) ?? all.toSorted((a, b) => a.entry.start.wall - b.entry.start.wall)[0];
  if (!main) throw new UsageError('It holds no event.');
  const { start, replaces } = main.entry;
  const recurrence = replaces ? undefined : readRecurrence(main.component, start, zones);
  const bySlot = new Map<number, Entry>();
  if (replaces) bySlot.set(slotOf(replaces.time, start, zones), main.entry);
  for (const { entry, component, sequence } of all) {
    const slot = entry.replaces && slotOf(entry.replaces.time, start, zones);
    if (slot === undefined || bySlot.has(slot)) continue;
    // An older copy of the whole series, tied to an occurrence that is no more.
    const isLeftOver = sequence < main.sequence && lineOf(component, 'RRULE');
    if (!isLeftOver || hasSlot({ entries: [main.entry], recurrence, zones }, slot)) bySlot.set(slot, entry);
  }
  const others = [...bySlot].sort(([a], [b]) => a - b).flatMap(([, entry]) => (entry === main.entry ? [] : entry));
  const components = new Map(all.map(({ entry, component }) => [entry, component]));
  const componentOf = (entry: Entry): Component => components.get(entry) ?? main.component;
  return { entries: [main.entry, ...others], recurrence, zones, componentOf };
}

function spanOf({ entries, recurrence }: Series): EventState['span'] {
  const { added = [], rules = [] } = recurrence ?? {};
  const walls = [
    ...entries.map(({ start }) => start.wall),
    ...added.map(({ time }) => time.wall),
    ...rules.map(({ last }) => last),
  ].sort((a, b) => a - b);
  const most = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 0);
  const length = most([...entries, ...added].map((it) => (it.length ? it.length.wall + it.length.exact : 0)));
  const shift = most(entries.map((it) => (it.replaces?.andFollowing ? it.start.wall - it.replaces.time.wall : 0)));
  return [(walls[0] ?? 0) - DAY, Math.min(END_OF_TIME, (walls.at(-1) ?? 0) + length + shift) + DAY];
}

export function stateOf(raw: string, collection: string): EventState {
  const { componentOf, recurrence, ...rest } = read(open(raw));
  const series = recurrence ? { ...rest, recurrence } : rest;
  return { collection, uid: wordOf(componentOf(series.entries[0]), 'UID'), raw, ...series, span: spanOf(series) };
}

/** Marks an entry as changed now. A new SEQUENCE asks attendees to answer again, so it is for a change of time. */
export function touch(event: Component, { isRescheduled = false } = {}): void {
  for (const name of ['DTSTAMP', 'LAST-MODIFIED']) put(event, line(name, `${compact(Date.now())}Z`));
  if (isRescheduled) put(event, line('SEQUENCE', String(sequenceOf(event) + 1)));
}

/** Replaces the RDATE or EXDATE values of an entry. `change` gives undefined for one that is to go. */
export function changeDates(
  event: Component,
  name: string,
  change: (time: ReturnType<typeof firstTimeIn>, source: Line) => Line | undefined,
): void {
  const kept = listed(event, name).flatMap((it) => change(firstTimeIn(it), it) ?? []);
  remove(event, name);
  event.lines = event.lines.concat(kept);
}
