/** Parts of a series: one occurrence, or all from one on. */
import { randomUUID } from 'node:crypto';
import { UsageError } from '../../core/errors.ts';
import { setTimes, timesOf, untilText } from './edit.ts';
import { readEntry, timeLine } from './entry.ts';
import type { Entry } from './event.ts';
import { type Component, line, lineOf, put, remove } from './ics.ts';
import { changeDates, eventsOf, read, touch } from './object.ts';
import { type Occurrence, occurrenceAt, occurrencesIn } from './occurrences.ts';
import { nextRepeat, repeats } from './repeat.ts';
import { parseRule, withParts } from './rule.ts';
import { slotOf } from './times.ts';
import { timingOf } from './timing.ts';
import { DAY, SECOND } from './wall.ts';

export const REPEATING = ['RRULE', 'RDATE', 'EXDATE', 'EXRULE'];

/** Removes the exceptions whose slots are not kept, with any older versions of them. */
export function keepExceptions(calendar: Component, keeps: (slot: number) => boolean): void {
  const { entries, zones } = read(calendar);
  calendar.children = calendar.children.filter((child) => {
    const time = child.name === 'VEVENT' ? readEntry(child, zones).replaces?.time : undefined;
    return !time || keeps(slotOf(time, entries[0].start, zones));
  });
}

const hasOwnEntry = (calendar: Component, { entry, slot }: Occurrence): boolean => {
  const { entries, zones } = read(calendar);
  return entry.replaces !== undefined && slotOf(entry.replaces.time, entries[0].start, zones) === slot;
};

/** Gives an occurrence an entry of its own, a copy of the one that it follows. */
function addEntry(calendar: Component, slot: number, home: string, range = ''): Component | undefined {
  const series = read(calendar);
  const occurrence = occurrenceAt(series, slot, home);
  if (!occurrence) return undefined;
  const copy = structuredClone(series.componentOf(occurrence.entry));
  remove(copy, ...REPEATING);
  put(copy, timeLine('RECURRENCE-ID', { ...series.entries[0].start, wall: slot }, range));
  setTimes(copy, ...timesOf(timingOf(occurrence), occurrence.start, series.zones, home));
  calendar.children.push(copy);
  return copy;
}

/** Has a THISANDFUTURE entry begin again at its first occurrence from a slot on. */
function carryOn(calendar: Component, from: number, home: string): void {
  const series = read(calendar);
  const slotFor = ({ replaces }: Entry): number =>
    replaces ? slotOf(replaces.time, series.entries[0].start, series.zones) : Infinity;
  const entry = series.entries.findLast((it) => it.replaces?.andFollowing && slotFor(it) < from);
  if (!entry) return;
  const begins = from + entry.start.wall - slotFor(entry) - DAY;
  const { occurrences } = occurrencesIn(series, { from: begins, to: begins + 3660 * DAY }, home);
  const next = occurrences.find((it) => it.entry === entry && it.slot >= from);
  if (next) addEntry(calendar, next.slot, home, ';RANGE=THISANDFUTURE');
}

/** The VEVENT that is for this occurrence alone. */
export function detach(calendar: Component, occurrence: Occurrence, home: string): Component {
  const isOwn = hasOwnEntry(calendar, occurrence);
  if (isOwn && occurrence.entry.replaces?.andFollowing) carryOn(calendar, occurrence.slot + SECOND, home);
  const series = read(calendar);
  const entry = isOwn ? occurrenceAt(series, occurrence.slot, home)?.entry : undefined;
  const event = entry ? series.componentOf(entry) : addEntry(calendar, occurrence.slot, home);
  if (!event) throw new UsageError('That occurrence is no longer there.');
  if (entry?.replaces?.andFollowing) put(event, timeLine('RECURRENCE-ID', entry.replaces.time));
  return event;
}

export function removeOne(calendar: Component, occurrence: Occurrence, home: string): void {
  detach(calendar, occurrence, home);
  const { entries, componentOf } = read(calendar);
  const [main] = entries;
  if (!main.replaces) componentOf(main).lines.push(timeLine('EXDATE', { ...main.start, wall: occurrence.slot }));
  touch(componentOf(main), { isRescheduled: true });
  keepExceptions(calendar, (slot) => slot !== occurrence.slot);
}

function keepDates(calendar: Component, keeps: (slot: number) => boolean): void {
  const { entries, zones, componentOf } = read(calendar);
  for (const name of ['RDATE', 'EXDATE'])
    changeDates(componentOf(entries[0]), name, (time, it) =>
      keeps(slotOf(time, entries[0].start, zones)) ? it : undefined,
    );
  keepExceptions(calendar, keeps);
}

function refuseUnread(problem: string | undefined): void {
  if (problem) throw new UsageError(`Nothing was done: this series cannot be divided. ${problem}`);
}

export function endBefore(calendar: Component, slot: number, home: string): void {
  const { entries, recurrence, zones, componentOf } = read(calendar);
  const [main, event] = [entries[0], componentOf(entries[0])];
  refuseUnread(recurrence?.problem);
  const UNTIL = untilText(slot - SECOND, main.start, zones);
  const texts = [...new Set(event.lines.flatMap(({ name, value }) => (name === 'RRULE' && value.trim()) || []))];
  for (const it of event.lines)
    if (it.name === 'RRULE' && (recurrence?.rules[texts.indexOf(it.value.trim())]?.last ?? -Infinity) >= slot)
      it.value = withParts(it.value, { COUNT: undefined, UNTIL });
  touch(event, { isRescheduled: true });
  keepDates(calendar, (it) => it < slot);
  // An RDATE can come before the start.
  const start = eventsOf(calendar).length > 0 && occurrenceAt(read(calendar), main.start.wall, home);
  if (start && start.slot >= slot) removeOne(calendar, start, home);
}

/** A new series, with a UID of its own, of the occurrences from a slot on. */
export function restFrom(whole: Component, slot: number, home: string): Component {
  const calendar = structuredClone(whole);
  carryOn(calendar, slot, home);
  const { entries, recurrence, componentOf } = read(calendar);
  const [{ start, length, replaces }, event] = [entries[0], componentOf(entries[0])];
  const [rule, ...others] = recurrence?.rules ?? [];
  refuseUnread(recurrence?.problem);
  if (replaces || others.length > 0 || lineOf(event, 'EXRULE'))
    refuseUnread('It has no single rule. Change its occurrences one at a time.');
  keepDates(calendar, (it) => it >= slot);
  const first = rule && nextRepeat(rule, start.wall, slot);
  if (rule && recurrence && first !== undefined) {
    const { count } = parseRule(recurrence.rrule);
    const left = count && [...repeats(rule, start.wall, first)].length;
    put(event, line('RRULE', withParts(recurrence.rrule, { COUNT: left?.toString() })));
  } else remove(event, 'RRULE');
  const wall = first ?? slot;
  setTimes(event, { ...start, wall }, { ...start, wall: wall + length.wall + length.exact });
  const uid = randomUUID();
  for (const it of eventsOf(calendar)) put(it, line('UID', uid));
  return calendar;
}
