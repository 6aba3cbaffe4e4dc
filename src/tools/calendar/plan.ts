/** What a change to an event would store. Nothing is written here, so a plan can be shown before it is allowed. */
import { randomUUID } from 'node:crypto';
import { UsageError } from '../../core/errors.ts';
import type { UserData } from '../../core/shelf.ts';
import { zoneName } from '../time/format.ts';
import { type Named, quoted } from './agenda.ts';
import { calendarsOf, findCalendar, writable } from './calendars.ts';
import { type Details, setDetails, setRule, setTimes, timesOf } from './edit.ts';
import { type EventState, isSeries } from './event.ts';
import { detach, endBefore, REPEATING, removeOne, restFrom } from './exceptions.ts';
import { type Component, line, remove } from './ics.ts';
import { close, eventsOf, newCalendar, open, read, stateOf, touch, zonesOf } from './object.ts';
import { firstOccurrence, occurrenceAt, occurrencesIn } from './occurrences.ts';
import { withParts } from './rule.ts';
import { changeSeries, STARTS_BY_RULE } from './series.ts';
import { readTiming, type TimeFields, type Timing, timingOf } from './timing.ts';
import { compact, DAY } from './wall.ts';

export type Scope = 'this' | 'following' | 'all';

export interface Fields extends Details, TimeFields {
  /** Null ends the repeating. */
  rrule?: string | null;
  /** An id or a name. */
  calendar?: string;
}

export interface Plan {
  /** The event that was named, as it will be. Undefined if it goes. */
  kept?: EventState;
  added?: EventState;
  /** The occurrence to show afterwards, of `added` if there is one. Default: the first. */
  slot?: number;
  /** Undefined for an event that did not repeat. */
  scope?: Scope;
  remarks: string[];
}

export async function planCreate(data: UserData, fields: Fields): Promise<Plan> {
  if (!fields.title?.trim()) throw new UsageError('Nothing was done: give the event a title.');
  const home = zoneName(data.timeZone);
  const { id } = writable(findCalendar(await calendarsOf(data), fields.calendar));
  const { timing, remarks } = await readTiming(fields, home);
  const lines = [line('UID', randomUUID()), line('CREATED', `${compact(Date.now())}Z`)];
  const event: Component = { name: 'VEVENT', lines, children: [] };
  const calendar = newCalendar([event]);
  setTimes(event, ...timesOf(timing, undefined, [], home));
  setDetails(event, fields, zonesOf(calendar));
  if (fields.rrule && setRule(event, fields.rrule, zonesOf(calendar))) remarks.push(STARTS_BY_RULE);
  touch(event);
  return { added: stateOf(close(calendar), id), remarks };
}

/** "Following" from the first occurrence is all of them. */
function scopeFor(named: Named, scope: Scope | undefined, home: string): Scope | undefined {
  const { state } = named.event;
  writable(named.calendar);
  if (!isSeries(state)) return undefined;
  if (!scope)
    throw new UsageError(
      `Nothing was done: ${quoted(named.entry)} repeats. Give a scope: "this" occurrence, this and the "following", or "all". If the user has not said which, ask them.`,
    );
  if (named.isWhole && scope !== 'all')
    throw new UsageError(
      'Nothing was done: that is the id of the whole series. List the events to get the id of one occurrence.',
    );
  if (scope !== 'following') return scope;
  const first = firstOccurrence(state, home) ?? named;
  const latest = state.entries.reduce((most, { start }) => Math.max(most, start.wall), named.slot);
  const { occurrences } = occurrencesIn(state, { from: first.from, to: latest + 2 * DAY }, home);
  return occurrences.some(({ slot }) => slot < named.slot) ? scope : 'all';
}

export function planDelete(data: UserData, named: Named, given?: Scope): Plan {
  const home = zoneName(data.timeZone);
  const scope = scopeFor(named, given, home);
  if (!scope || scope === 'all') return { scope, remarks: [] };
  const { raw, collection } = named.event.state;
  const calendar = open(raw);
  if (scope === 'this') removeOne(calendar, named, home);
  else endBefore(calendar, named.slot, home);
  const kept = eventsOf(calendar).length > 0 ? stateOf(close(calendar), collection) : undefined;
  if (kept && firstOccurrence(kept, home)) return { kept, scope, remarks: [] };
  return { scope, remarks: ['It was the last of its series.'] };
}

interface Wanted {
  fields: Fields;
  /** Only where they differ from what there is. */
  timing: Timing | undefined;
  rrule: string | null | undefined;
}

/** For an event that does not repeat yet, or for one occurrence. */
function changeOne(calendar: Component, event: Component, named: Named, wanted: Wanted, home: string): string[] {
  const { fields, rrule, timing } = wanted;
  // A series in UTC would move when the user's clocks change.
  const like = rrule && named.start.tzid === 'UTC' ? undefined : named.start;
  if (timing || rrule) setTimes(event, ...timesOf(timing ?? timingOf(named), like, zonesOf(calendar), home));
  setDetails(event, fields, zonesOf(calendar));
  touch(event, { isRescheduled: Boolean(timing || rrule) });
  return rrule && setRule(event, rrule, zonesOf(calendar)) ? [STARTS_BY_RULE] : [];
}

function changeAll(calendar: Component, named: Named, wanted: Wanted, home: string): string[] {
  const { fields, timing, rrule } = wanted;
  if (rrule !== null) {
    const now = timingOf(named);
    const setsLength = timing !== undefined && timing.end - timing.start !== now.end - now.start;
    return changeSeries(calendar, named, { details: fields, timing, setsLength, rrule }, home);
  }
  const series = read(calendar);
  const event = series.componentOf(occurrenceAt(series, named.slot, home)?.entry ?? series.entries[0]);
  calendar.children = calendar.children.filter((it) => it.name !== 'VEVENT' || it === event);
  remove(event, ...REPEATING, 'RECURRENCE-ID');
  changeOne(calendar, event, named, { ...wanted, timing: timing ?? timingOf(named) }, home);
  return ['It no longer repeats: only this occurrence is left.'];
}

async function wantedOf(named: Named, fields: Fields, home: string): Promise<Wanted & { remarks: string[] }> {
  const { title, location, description, alarms, start, end, allDay, rrule, calendar } = fields;
  if ([title, location, description, alarms, start, end, allDay, rrule, calendar].every((it) => it === undefined))
    throw new UsageError('Nothing was done: give what is to change, such as a title or a start.');
  const now = timingOf(named);
  const { timing, remarks } = await readTiming(fields, home, now);
  const isMoved = timing.allDay !== now.allDay || timing.start !== now.start || timing.end !== now.end;
  const { state } = named.event;
  const isSameRule = rrule ? withParts(rrule, {}) === withParts(state.recurrence?.rrule ?? '', {}) : !isSeries(state);
  return { fields, timing: isMoved ? timing : undefined, rrule: isSameRule ? undefined : rrule, remarks };
}

export async function planUpdate(data: UserData, named: Named, fields: Fields, given?: Scope): Promise<Plan> {
  const home = zoneName(data.timeZone);
  const scope = scopeFor(named, given, home);
  const { raw, collection } = named.event.state;
  const target = writable(findCalendar(await calendarsOf(data), fields.calendar ?? collection)).id;
  const { remarks, ...wanted } = await wantedOf(named, fields, home);
  const calendar = open(raw);

  if (!scope || scope === 'this') {
    if (scope && (wanted.rrule !== undefined || target !== collection))
      throw new UsageError(
        'Nothing was done: a rule or a calendar is not for one occurrence. Use the scope "following" or "all".',
      );
    const series = read(calendar);
    const event = scope ? detach(calendar, named, home) : series.componentOf(series.entries[0]);
    remarks.push(...changeOne(calendar, event, named, wanted, home));
    return { kept: stateOf(close(calendar), target), slot: scope && named.slot, scope, remarks };
  }

  const changing = scope === 'all' ? calendar : restFrom(calendar, named.slot, home);
  const there = { ...named, ...occurrenceAt(read(changing), named.slot, home) };
  remarks.push(...changeAll(changing, there, wanted, home));
  const changed = stateOf(close(changing), target);
  if (!firstOccurrence(changed, home)) throw new UsageError('Nothing was done: no occurrence would be left.');
  if (scope === 'all') return { kept: changed, scope, remarks };
  endBefore(calendar, named.slot, home);
  return { kept: stateOf(close(calendar), collection), added: changed, scope, remarks };
}
