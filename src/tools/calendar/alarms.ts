import type { Notice } from '../../core/delivery.ts';
import { HINDSIGHT_MS, type Reminding, type Ring } from '../../core/reminder.ts';
import { joined, oneLine } from '../../core/text.ts';
import { alarmRouteOf } from './alarm-route.ts';
import { whenText } from './describe.ts';
import { EVENT, type Event, type EventState, isSeries, titleOf } from './event.ts';
import { keyOf, type Occurrence, occurrencesIn } from './occurrences.ts';
import { instantOf, zoneOf } from './times.ts';
import { DAY, HOUR, MINUTE } from './wall.ts';
import { instantIn, wallIn } from './zone.ts';

/** Of one event, with all its exceptions. */
const MAX_OFFSETS = 100;
/** More than clocks change by. */
const SLACK = 3 * HOUR;

const offsetsOf = ({ entries }: EventState): number[] =>
  [...new Set(entries.flatMap(({ alarms }) => alarms))].slice(0, MAX_OFFSETS);

/** Whole days, and any alarm of an all-day event, are counted on the clock, so that 09:00 stays 09:00 when clocks change. */
function alarmTime({ start, from, entry }: Occurrence, before: number, { zones }: EventState, home: string): number {
  if (entry.fixedAlarms?.includes(before / MINUTE)) return instantOf(start, zones, 'UTC') - before;
  if (before === 0 || (!start.isDate && before % DAY !== 0)) return from - before;
  const zone = zoneOf(start, zones) ?? home;
  return instantIn(zone, wallIn(zone, from) - before);
}

function noticeOf({ id, state }: Event, occurrence: Occurrence, at: number, home: string): Notice {
  const title = oneLine(titleOf(occurrence.entry), 200);
  return {
    key: `alarm ${id} ${occurrence.from} ${at}`,
    kind: 'reminder',
    title,
    text: joined(whenText(occurrence, home), oneLine(occurrence.entry.location, 300)),
    item: { kind: EVENT.name, id: isSeries(state) ? `${id}-${keyOf(state, occurrence.slot)}` : id, title },
  };
}

export const EVENT_ALARMS: Reminding<EventState> = {
  kind: EVENT,
  isSilent: ({ state }, from) => offsetsOf(state).every((minutes) => state.span[1] - minutes * MINUTE < from),
  destinationOf: ({ id }, data) => alarmRouteOf(data, id),
  ringsOf(event, since, to, home) {
    // An import or a first sync brings alarms that are long past.
    const from = Math.max(since, to - 2 * DAY, Date.parse(event.createdAt) - HINDSIGHT_MS);
    // A fixed alarm may be off its distance by as much as the user's zone is off UTC.
    const slack = event.state.entries.some(({ fixedAlarms }) => fixedAlarms) ? DAY : SLACK;
    return offsetsOf(event.state)
      .flatMap((minutes) => {
        const before = minutes * MINUTE;
        const range = { from: from + before - slack, to: to + before + slack };
        return occurrencesIn(event.state, range, home).occurrences.flatMap((occurrence): Ring[] => {
          const at = alarmTime(occurrence, before, event.state, home);
          const rings = at > from && at <= to && occurrence.entry.alarms.includes(minutes);
          return rings ? [{ at, notice: () => noticeOf(event, occurrence, at, home) }] : [];
        });
      })
      .sort((a, b) => a.at - b.at);
  },
};
