/** A change to a whole series. */
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { type Details, setDetails, setRule, setTimes, timesOf, untilText } from './edit.ts';
import { timeLine } from './entry.ts';
import type { Time } from './event.ts';
import { keepExceptions } from './exceptions.ts';
import { type Component, line, put, remove, withoutParams } from './ics.ts';
import { changeDates, eventsOf, type Reading, read, touch, zonesOf } from './object.ts';
import { hasSlot, type Occurrence } from './occurrences.ts';
import { partsOf, withParts } from './rule.ts';
import { slotOf } from './times.ts';
import type { Timing } from './timing.ts';
import { clockOf, DAY, dayOf, SECOND, WEEKDAYS, weekdayOf } from './wall.ts';

export interface SeriesChange {
  details: Details;
  /** For the occurrence that was named. */
  timing?: Timing;
  /** False where the length is only what the named occurrence had. */
  setsLength: boolean;
  rrule?: string;
}

type Named = Occurrence & { isWhole: boolean };

const needsRule = ({ recurrence }: Reading): UsageError =>
  new UsageError(
    `Nothing was done: the series repeats by ${recurrence?.rrule || 'a list of dates'}, which does not fit that start. Give the new rrule too, or change only this occurrence.`,
  );

/** The rule for a series that now begins at `start`, and whose exceptions move by `days`. */
function movedRule(series: Reading, start: Time, days: number, named: Named, zones: Reading['zones']): string {
  const [{ start: before }] = series.entries;
  const { rrule = '', rules: [rule, ...others] = [] } = series.recurrence ?? {};
  if (!rule || others.length > 0) throw needsRule(series);
  const by = [...partsOf(rrule).keys()].filter((name) => name.startsWith('BY'));
  const isOneWeekday = rule.frequency === 'WEEKLY' && by.join() === 'BYDAY' && rule.weekdays?.length === 1;
  const isWithinDays = /^(SEC|MIN|HOU)/.test(rule.frequency);
  const keepsDays = dayOf(start.wall) === dayOf(before.wall) || (days === 0 && named.isWhole);
  if (by.length > 0 && !isOneWeekday && !keepsDays) throw needsRule(series);
  if ((rule.hours || rule.minutes) && clockOf(start.wall) !== clockOf(before.wall)) throw needsRule(series);
  if (isWithinDays && start.isDate) throw needsRule(series);
  const lastDay = dayOf(rule.last - clockOf(before.wall)) + days;
  const last = isWithinDays ? rule.last + start.wall - before.wall : lastDay + DAY - SECOND;
  return withParts(rrule, {
    ...(isOneWeekday && !keepsDays && { BYDAY: WEEKDAYS[weekdayOf(start.wall)] }),
    ...(partsOf(rrule).has('UNTIL') && { UNTIL: untilText(last, start, zones) }),
  });
}

/** Every occurrence gets the named one's new time of day, and moves by as many days. Those moved by hand stay. */
function move(calendar: Component, named: Named, timing: Timing, change: SeriesChange, home: string): void {
  const series = read(calendar);
  const { entries, recurrence, zones, componentOf } = series;
  const [main, ...exceptions] = entries;
  if (main.replaces)
    throw new UsageError('Nothing was done: only some occurrences of this series are here. Move them one at a time.');
  const slotFor = (time: Time): number => slotOf(time, main.start, zones);
  const [asked, end] = timesOf({ ...timing, zone: undefined }, main.start, zones, home);
  const shift = dayOf(asked.wall) - dayOf(slotFor(named.start));
  const start = { ...asked, wall: dayOf(main.start.wall) + shift + clockOf(asked.wall) };
  // A day off stays the day off where the series only begins later.
  const endless = recurrence && { ...recurrence, rules: recurrence.rules.map((it) => ({ ...it, last: Infinity })) };
  const oldSlot = main.start.wall + Math.abs(shift);
  const days = hasSlot({ ...series, recurrence: endless }, oldSlot) && recurrence?.rules.length ? 0 : shift;
  const isWithinDays = /^(SEC|MIN|HOU)/.test(recurrence?.rules[0]?.frequency ?? '');
  const moved = (slot: number): Time => {
    const keepsClock =
      !start.isDate && !main.start.isDate && (isWithinDays || clockOf(slot) !== clockOf(main.start.wall));
    const clock = clockOf(start.wall) + (keepsClock ? clockOf(slot) - clockOf(main.start.wall) : 0);
    return { ...start, wall: dayOf(slot) + days + clock };
  };
  const setsLength = change.setsLength || start.isDate !== main.start.isDate;
  const askedLength = end.tzid === asked.tzid ? end.wall - asked.wall : timing.end - timing.start;
  const place = (entry: typeof main, at: Time): void => {
    const length = setsLength ? askedLength : entry.length.wall + entry.length.exact;
    setTimes(componentOf(entry), at, { ...at, wall: at.wall + length });
  };

  const event = componentOf(main);
  place(main, start);
  if (change.rrule === undefined && recurrence?.rrule)
    put(event, line('RRULE', movedRule(series, start, days, named, zonesOf(calendar))));
  changeDates(event, 'EXDATE', (time) => timeLine('EXDATE', moved(slotFor(time))));
  changeDates(event, 'RDATE', (time) => {
    const added = timeLine('RDATE', moved(slotFor(time)));
    const own = !start.isDate && recurrence?.added.find((it) => isDeepStrictEqual(it.time, time))?.length;
    if (!own) return added;
    return line('RDATE', `${added.value}/PT${(own.wall + own.exact) / SECOND}S`, `;VALUE=PERIOD${added.params}`);
  });
  for (const entry of exceptions) {
    const id = componentOf(entry).lines.find(({ name }) => name === 'RECURRENCE-ID');
    if (!entry.replaces || !id) continue;
    const [slot, at] = [slotFor(entry.replaces.time), slotFor(entry.start)];
    put(componentOf(entry), timeLine(id.name, moved(slot), withoutParams(id, ['TZID', 'VALUE'])));
    const isInPlace = at === slot && entry.start.isDate === main.start.isDate;
    if (isInPlace) place(entry, moved(slot));
    else if (entry.replaces.andFollowing || isDeepStrictEqual(entry, named.entry))
      place(entry, { ...start, wall: dayOf(at) + days + clockOf(start.wall) });
  }
  const isCheckable = change.rrule === undefined && !named.entry.replaces;
  if (isCheckable && days !== 0 && !hasSlot(read(calendar), asked.wall)) throw needsRule(series);
}

/** Gives remarks on what else had to change. */
export function changeSeries(calendar: Component, named: Named, change: SeriesChange, home: string): string[] {
  const { details, timing, rrule } = change;
  const before = read(calendar);
  const [main] = before.entries;
  // Older versions of an entry would not follow the change.
  const current = new Set(before.entries.map(before.componentOf));
  calendar.children = calendar.children.filter((it) => it.name !== 'VEVENT' || current.has(it));
  if (timing) move(calendar, named, timing, change, home);

  const remarks: string[] = [];
  let ownCount = 0;
  for (const entry of before.entries) {
    const given = (['title', 'location', 'description', 'alarms'] as const).filter((it) => details[it] !== undefined);
    const isNamed = !named.isWhole && isDeepStrictEqual(entry, named.entry);
    const follows = given.filter((field) => isNamed || isDeepStrictEqual(entry[field], main[field]));
    if (follows.length < given.length && !entry.isCancelled) ownCount++;
    setDetails(before.componentOf(entry), Object.fromEntries(follows.map((it) => [it, details[it]])), before.zones);
  }
  if (ownCount > 0) remarks.push(`${plural(ownCount, 'occurrence')} that had been changed apart kept that change.`);

  if (rrule !== undefined) {
    if (main.replaces) throw new UsageError('Nothing was done: only some occurrences of this series are here.');
    remove(before.componentOf(main), 'EXRULE');
    if (setRule(before.componentOf(main), rrule, zonesOf(calendar))) remarks.push(STARTS_BY_RULE);
    const after = read(calendar);
    keepExceptions(calendar, (slot) => hasSlot(after, slot));
    const lost = after.entries.length - eventsOf(calendar).length;
    if (lost > 0) remarks.push(`${plural(lost, 'changed occurrence')} did not fit the new rule and went.`);
  }
  for (const event of eventsOf(calendar)) touch(event, { isRescheduled: timing !== undefined || rrule !== undefined });
  return remarks;
}

export const STARTS_BY_RULE = 'The start was moved to the first time that the rule gives.';
