import * as z from 'zod';
import { repeats } from './repeat.ts';
import { Rule } from './rule.ts';
import { DAY, dayOf, readWall, startOfMonth, yearOf } from './wall.ts';

/** A STANDARD or DAYLIGHT part of a VTIMEZONE: when clocks go `from` one offset `to` another. */
const Observance = z.object({
  start: z.number(),
  from: z.number(),
  to: z.number(),
  rule: Rule.optional(),
  dates: z.array(z.number()),
});
export type Observance = z.infer<typeof Observance>;

/** An IANA name, or a definition. A stored format. */
export const Zone = z.union([z.string(), z.array(Observance)]);
export type Zone = z.infer<typeof Zone>;

type Offsets = (instant: number) => number;

const MAX_REMEMBERED = 50_000;
const MAX_ZONES = 1000;

function remembering<Key, Value>(most: number, work: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (known.size > most) known.clear();
    const value = known.get(key) ?? work(key);
    known.set(key, value);
    return value;
  };
}

/** Intl takes microseconds for each answer, so it is asked once a day except where clocks change. */
const namedOffsets = remembering(MAX_ZONES, (timeZone: string): Offsets => {
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  const exactly: Offsets = (instant) => readOffset(format.format(instant).split('GMT')[1] ?? '') ?? 0;
  const atMidnight = remembering(MAX_REMEMBERED, exactly);
  return (instant) => {
    const offset = atMidnight(dayOf(instant));
    return offset === atMidnight(dayOf(instant) + DAY) ? offset : exactly(instant);
  };
});

/** `+0200` or `-03:30`. */
export function readOffset(text: string): number | undefined {
  const [, sign, clock] = /^([+\u2212-]?)(\d\d:?\d\d(?::?\d\d)?)$/.exec(text) ?? [];
  const size = readWall(`19700101T${clock}`)?.wall;
  return size && sign && sign !== '+' ? -size : size;
}

/** The changes that may be in force during a year, earliest first. */
function changesAround(observances: Observance[], year: number): { at: number; to: number }[] {
  const end = startOfMonth(year * 12 + 13);
  return observances
    .flatMap(({ start, from, to, rule, dates }) => {
      const recent = rule ? [...repeats(rule, start, Math.min(end, rule.last) - 800 * DAY, end)] : [];
      return [start, ...dates, ...recent].map((wall) => ({ at: wall - from, to }));
    })
    .sort((a, b) => a.at - b.at);
}

const definedOffsets = remembering(MAX_ZONES, (json: string): Offsets => {
  const observances = z.array(Observance).parse(JSON.parse(json));
  const changes = remembering(MAX_ZONES, (year: number) => changesAround(observances, year));
  const earliest = observances.toSorted((a, b) => a.start - b.start)[0]?.from ?? 0;
  return (instant) => changes(yearOf(instant)).findLast(({ at }) => at <= instant)?.to ?? earliest;
});
const definitions = new WeakMap<Observance[], Offsets>();

function offsetsOf(zone: Zone): Offsets {
  if (typeof zone === 'string') return zone === 'UTC' ? () => 0 : namedOffsets(zone);
  const offsets = definitions.get(zone) ?? definedOffsets(JSON.stringify(zone));
  definitions.set(zone, offsets);
  return offsets;
}

export const wallIn = (zone: Zone, instant: number): number => instant + offsetsOf(zone)(instant);

/** As RFC 5545 has it: a time that clocks show twice is the first, and one that they skip moves forward with them. */
export function instantIn(zone: Zone, wall: number): number {
  const offsetAt = offsetsOf(zone);
  const [before, after] = [offsetAt(wall - DAY), offsetAt(wall + DAY)];
  const isAfter = before !== after && offsetAt(wall - before) !== before && offsetAt(wall - after) === after;
  return wall - (isAfter ? after : before);
}

export const isIanaName = remembering(MAX_ZONES, (timeZone: string): boolean => {
  try {
    return Boolean(new Intl.DateTimeFormat('en-US', { timeZone }));
  } catch {
    return false;
  }
});
