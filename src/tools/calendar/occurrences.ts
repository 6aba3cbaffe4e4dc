import type { Entry, Length, Series, Time } from './event.ts';
import { MAX_REPEATS } from './limits.ts';
import { repeats } from './repeat.ts';
import type { Rule } from './rule.ts';
import { endOf, instantOf, slotOf, zoneOf } from './times.ts';
import { clockOf, compact, DAY, dayOf, HOUR, readWall } from './wall.ts';
import { instantIn, wallIn } from './zone.ts';

export interface Occurrence {
  entry: Entry;
  /** The wall time that the series has for it, wherever it has been moved. */
  slot: number;
  start: Time;
  length: Length;
  /** Instants. A date starts at the user's midnight. */
  from: number;
  to: number;
}

/** Instants; `to` is not included. */
export interface Range {
  from: number;
  to: number;
}

/** More than clocks change by. */
const SLACK = 3 * HOUR;
/** An EXRULE can take away all that a rule gives. */
const MAX_TRIED = 10 * MAX_REPEATS;

const gives = (rule: Rule, start: Time, slot: number): boolean => !repeats(rule, start.wall, slot, slot).next().done;

/** The series' wall times within two others, before exceptions. They are in order for each rule, and may repeat. */
function* slotsOf({ entries: [{ start, replaces }], recurrence, zones }: Series, from: number, to: number) {
  if (replaces) return;
  const { rules = [], added = [] } = recurrence ?? {};
  const hasEnded = rules.length > 0 && rules.every(({ last }) => last < start.wall);
  const given = added.map(({ time, length }) => ({ slot: slotOf(time, start, zones), length }));
  if (!hasEnded) given.push({ slot: start.wall, length: undefined });
  yield* given.filter(({ slot }) => slot >= from && slot <= to);
  for (const rule of rules) for (const slot of repeats(rule, start.wall, from, to)) yield { slot, length: undefined };
}

export const hasSlot = (series: Series, slot: number): boolean => !slotsOf(series, slot, slot).next().done;

/** What expanding a series and finding one occurrence of it share. */
function exceptionsOf({ entries, recurrence, zones }: Series, home: string) {
  const [main] = entries;
  const zone = zoneOf(main.start, zones);
  const excluded = recurrence?.excluded ?? [];
  const gone = new Set(excluded.map((time) => slotOf(time, main.start, zones)));
  const goneDays = new Set(excluded.flatMap(({ isDate, wall }) => (isDate ? wall : [])));
  const replaced = new Map<number, Entry>();
  for (const entry of entries) if (entry.replaces) replaced.set(slotOf(entry.replaces.time, main.start, zones), entry);
  /** An exception in UTC names a time that the clocks skip by the one that it becomes. */
  const shown = (slot: number): number => (zone ? wallIn(zone, instantIn(zone, slot)) : slot);
  const isGone = (slot: number): boolean =>
    (gone.size > 0 && (gone.has(slot) || goneDays.has(dayOf(slot)) || gone.has(shown(slot)))) ||
    Boolean(recurrence?.excludedRules.some((rule) => gives(rule, main.start, slot)));
  const isReplaced = (slot: number): boolean => replaced.size > 0 && (replaced.has(slot) || replaced.has(shown(slot)));

  /** From each `first` slot on, until the next, occurrences are like `entry`, at `shift` from their slots. */
  const stretches = [{ first: -Infinity, entry: main, like: main.start, shift: 0 }];
  for (const [first, entry] of [...replaced].sort(([a], [b]) => a - b)) {
    if (!entry.replaces?.andFollowing) continue;
    const isAlike = entry.start.isDate === main.start.isDate;
    const like = isAlike ? { ...main.start, wall: slotOf(entry.start, main.start, zones) } : entry.start;
    stretches.push({ first, entry, like, shift: like.wall - first });
  }
  const occurrence = (entry: Entry, slot: number, start = entry.start, length = entry.length): Occurrence => {
    const from = instantOf(start, zones, home);
    return { entry, slot, start, length, from, to: Math.max(from, endOf(start, length, zones, home)) };
  };
  return { replaced, stretches, isGone, isReplaced, occurrence };
}

/** Those that overlap the range and are not cancelled, in order. `isCut` means that there are too many to give. */
export function occurrencesIn(series: Series, range: Range, home: string, most = MAX_REPEATS) {
  const { replaced, stretches, isGone, isReplaced, occurrence } = exceptionsOf(series, home);
  const found = new Map<number, Occurrence>();
  const add = (it: Occurrence): void => {
    if (it.from < range.to && (it.to > range.from || it.from === range.from)) found.set(it.slot, it);
  };
  const longest = (series.recurrence?.added ?? []).reduce(
    (length, it) => Math.max(length, it.length ? it.length.wall + it.length.exact : 0),
    0,
  );
  let [tried, isCut] = [0, false];
  for (const [index, { first, entry, like, shift }] of stretches.entries()) {
    if (entry.isCancelled) continue;
    const zone = zoneOf(like, series.zones) ?? home;
    const reach = Math.max(longest, entry.length.wall + entry.length.exact) + SLACK;
    const from = Math.max(first, wallIn(zone, range.from) - shift - reach);
    const to = Math.min((stretches[index + 1]?.first ?? Infinity) - 1, wallIn(zone, range.to) - shift + SLACK);
    for (const { slot, length } of slotsOf(series, from, to)) {
      isCut ||= found.size >= most || ++tried > MAX_TRIED;
      if (isCut) break;
      if (!found.has(slot) && !isGone(slot) && !isReplaced(slot))
        add(occurrence(entry, slot, { ...like, wall: slot + shift }, length));
    }
  }
  for (const [slot, entry] of replaced) if (!entry.isCancelled && !isGone(slot)) add(occurrence(entry, slot));
  return { occurrences: [...found.values()].sort((a, b) => a.from - b.from), isCut };
}

export function occurrenceAt(series: Series, slot: number, home: string): Occurrence | undefined {
  const { replaced, stretches, isGone, isReplaced, occurrence } = exceptionsOf(series, home);
  const own = replaced.get(slot);
  if (isGone(slot)) return undefined;
  if (own) return own.isCancelled ? undefined : occurrence(own, slot);
  const given = slotsOf(series, slot, slot).next().value;
  const stretch = stretches.findLast(({ first }) => first <= slot);
  if (!given || !stretch || stretch.entry.isCancelled || isReplaced(slot)) return undefined;
  return occurrence(stretch.entry, slot, { ...stretch.like, wall: slot + stretch.shift }, given.length);
}

/** The first that is not over at `from`, or in a series of many rules one of the first. */
export function nextOccurrence(series: Series, from: number, home: string): Occurrence | undefined {
  const most = (series.recurrence?.added.length ?? 0) + 2;
  return occurrencesIn(series, { from, to: from + 400 * 366 * DAY }, home, most).occurrences[0];
}

export function firstOccurrence(series: Series, home: string): Occurrence | undefined {
  const times = [...series.entries.map((it) => it.start), ...(series.recurrence?.added.map((it) => it.time) ?? [])];
  return nextOccurrence(series, times.reduce((least, { wall }) => Math.min(least, wall), Infinity) - DAY, home);
}

/** What follows a series' id in that of an occurrence: the day, and the time only where it is not the usual one. */
export function keyOf({ entries: [{ start, replaces }] }: Series, slot: number): string {
  const isUsual = !replaces && clockOf(slot) === clockOf(start.wall);
  return isUsual ? compact(slot).slice(0, 8) : compact(slot).toLowerCase();
}

export function slotNamed({ entries: [{ start }] }: Series, key: string): number | undefined {
  const read = readWall(key);
  return read && read.wall + (read.isDate ? clockOf(start.wall) : 0);
}
