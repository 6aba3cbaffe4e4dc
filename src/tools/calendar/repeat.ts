/**
 * Expands a rule. The iterator of ical.js has to walk from a series' first day, and never returns from some rules that
 * match nothing. This one jumps to the range, and its work is bounded by the days in it.
 */
import { MAX_COUNT } from './limits.ts';
import { type Pattern, parseRule, type Rule } from './rule.ts';
import {
  clockOf,
  DAY,
  dayOf,
  END_OF_TIME,
  HOUR,
  MINUTE,
  modulo,
  monthOf,
  SECOND,
  startOfMonth,
  weekdayOf,
  yearOf,
} from './wall.ts';

const WEEK = 7 * DAY;
const UNITS = { SECONDLY: SECOND, MINUTELY: MINUTE, HOURLY: HOUR, DAILY: DAY, WEEKLY: WEEK, MONTHLY: 0, YEARLY: 0 };
/** How far a COUNT is followed. */
const HORIZON = 400 * 366 * DAY;

const startOfWeek = (wall: number, weekStart: number): number =>
  dayOf(wall) - modulo(weekdayOf(wall) - weekStart, 7) * DAY;

/** Which `unit` of a span a day is in, counted from the span's start and from its end. */
const placesIn = (day: number, from: number, to: number, unit: number): number[] => [
  Math.floor((day - from) / unit) + 1,
  Math.floor((day - to) / unit),
];

const allows = (list: number[] | undefined, ...values: number[]): boolean =>
  !list || values.some((value) => list.includes(value));

/** What a rule leaves unsaid about the day is taken from the series' start. */
function completed(rule: Pattern, start: number): Pattern {
  if (rule.weekdays || rule.monthDays || rule.yearDays) return rule;
  if (rule.frequency === 'WEEKLY' || rule.weeks) return { ...rule, weekdays: [{ weekday: weekdayOf(start), nth: 0 }] };
  const monthDays = [new Date(start).getUTCDate()];
  if (rule.frequency === 'MONTHLY') return { ...rule, monthDays };
  return rule.frequency === 'YEARLY'
    ? { ...rule, monthDays, months: rule.months ?? [(monthOf(start) % 12) + 1] }
    : rule;
}

function isOn(rule: Pattern, day: number): boolean {
  const { weekdays, months, monthDays, yearDays, weeks, frequency } = rule;
  const named = weekdays?.filter(({ weekday }) => weekday === weekdayOf(day));
  if (named?.length === 0) return false;
  const isEvery = !named || UNITS[frequency] > 0 || named.some(({ nth }) => nth === 0);
  if (isEvery && !months && !monthDays && !yearDays && !weeks) return true;
  const month = monthOf(day);
  if (!allows(months, (month % 12) + 1)) return false;
  const inMonth = (unit: number) => placesIn(day, startOfMonth(month), startOfMonth(month + 1), unit);
  const inYear = (unit: number, it = day) =>
    placesIn(it, startOfMonth(yearOf(it) * 12), startOfMonth(yearOf(it) * 12 + 12), unit);
  if (monthDays && !allows(monthDays, ...inMonth(DAY))) return false;
  if (yearDays && !allows(yearDays, ...inYear(DAY))) return false;
  // A week belongs to the year of its fourth day.
  if (weeks && !allows(weeks, ...inYear(WEEK, startOfWeek(day, rule.weekStart) + 3 * DAY))) return false;
  const places = isEvery ? [] : frequency === 'MONTHLY' || months ? inMonth(WEEK) : inYear(WEEK);
  return isEvery || named.some(({ nth }) => places.includes(nth));
}

/** The times within one `unit` at which it happens. */
function timesWithin(unit: number, rule: Pattern, start: number): number[] {
  const of = (list: number[] | undefined, size: number, inNext: number): number[] =>
    size >= unit ? [0] : (list ?? [Math.floor(clockOf(start) / size) % inNext]).map((it) => it * size);
  const [minutes, seconds] = [of(rule.minutes, MINUTE, 60), of(rule.seconds, SECOND, 60)];
  return of(rule.hours, HOUR, 24).flatMap((hour) =>
    minutes.flatMap((minute) => seconds.map((it) => hour + minute + it)),
  );
}

const indexesAt = (positions: number[], size: number): number[] =>
  [...new Set(positions.map((it) => (it > 0 ? it - 1 : size + it)))]
    .filter((it) => it >= 0 && it < size)
    .sort((a, b) => a - b);

type Day = [day: number, times: number[]];

function* withinDays(rule: Pattern, start: number, from: number, to: number): Generator<Day> {
  const unit = UNITS[rule.frequency];
  const step = unit * rule.interval;
  const all = timesWithin(unit, rule, start);
  const within = rule.positions ? indexesAt(rule.positions, all.length).map((index) => all[index] ?? 0) : all;
  const passes = (list: number[] | undefined, time: number, size: number, inNext: number): boolean =>
    size < unit || allows(list, Math.floor(time / size) % inNext);
  const byPhase = new Map<number, number[]>();
  for (let day = dayOf(from); day <= to; day += DAY) {
    const phase = modulo(start - modulo(start, unit) - day, step);
    if (phase >= DAY || !isOn(rule, day)) continue;
    const times = byPhase.get(phase) ?? [];
    for (let time = byPhase.has(phase) ? DAY : phase; time < DAY; time += step) {
      if (passes(rule.hours, time, HOUR, 24) && passes(rule.minutes, time, MINUTE, 60))
        if (passes(rule.seconds, time, SECOND, 60)) times.push(...within.map((it) => time + it));
    }
    byPhase.set(phase, times);
    yield [day, times];
  }
}

function* byPeriods(rule: Pattern, start: number, from: number, to: number): Generator<Day> {
  const unit = UNITS[rule.frequency];
  const months = rule.frequency === 'YEARLY' ? 12 : 1;
  const origin = unit === WEEK ? startOfWeek(0, rule.weekStart) : 0;
  const periodOf = (wall: number): number => Math.floor(unit ? (wall - origin) / unit : monthOf(wall) / months);
  const startOf = (period: number): number => (unit ? origin + period * unit : startOfMonth(period * months));
  const times = timesWithin(DAY, rule, start);
  const first = periodOf(from) + modulo(periodOf(start) - periodOf(from), rule.interval);
  for (let period = first, last = periodOf(to); period <= last; period += rule.interval) {
    const [begins, ends] = [startOf(period), startOf(period + 1)];
    const days: number[] = [];
    const [least, most] = rule.positions ? [begins, ends] : [Math.max(begins, dayOf(from)), Math.min(ends, to + 1)];
    for (let day = least; day < most; day += DAY) if (isOn(rule, day)) days.push(day);
    if (!rule.positions) for (const day of days) yield [day, times];
    for (const index of indexesAt(rule.positions ?? [], days.length * times.length))
      yield [days[Math.floor(index / times.length)] ?? 0, [times[index % times.length] ?? 0]];
  }
}

/** The wall times that a rule gives from `from` to `to`, both included, in order. */
export function* repeats(rule: Rule, start: number, from = start, to = END_OF_TIME): Generator<number, undefined> {
  const [least, most] = [Math.max(from, start), Math.min(to, rule.last)];
  if (least > most) return;
  const unit = UNITS[rule.frequency];
  const days = unit > 0 && unit < DAY ? withinDays : byPeriods;
  for (const [day, times] of days(completed(rule, start), start, least, most)) {
    for (const time of times) {
      if (day + time > most) return;
      if (day + time >= least) yield day + time;
    }
  }
}

export const nextRepeat = (rule: Rule, start: number, from = start): number | undefined =>
  repeats(rule, start, from, from + HORIZON).next().value;

/** Turns COUNT and UNTIL into one last wall time. `wallAt` gives the series' wall time at an instant. */
export function readRule(text: string, start: number, wallAt: (instant: number) => number): Rule {
  const { pattern, count, until } = parseRule(text);
  const end = until && (until.isUtc ? wallAt(until.wall) : until.wall + (until.isDate ? DAY - SECOND : 0));
  const rule = { ...pattern, last: Math.min(end ?? END_OF_TIME, END_OF_TIME) };
  if (!count) return rule;
  let [last, left] = [start, Math.min(count, MAX_COUNT)];
  for (last of repeats(rule, start, start, start + HORIZON)) if (--left === 0) break;
  return { ...rule, last: Math.min(last, rule.last) };
}
