import type { Length, Series, Time } from './event.ts';
import { clockOf, dayOf } from './wall.ts';
import { instantIn, wallIn, type Zone } from './zone.ts';

type Zones = Series['zones'];

export const zoneOf = ({ tzid }: Time, zones: Zones): Zone | undefined =>
  tzid === 'UTC' ? tzid : zones.find((it) => it.tzid === tzid)?.zone;

/** `home` is the user's zone. */
export const instantOf = (time: Time, zones: Zones, home: string): number =>
  instantIn(zoneOf(time, zones) ?? home, time.wall);

export const endOf = (start: Time, length: Length, zones: Zones, home: string): number =>
  instantOf({ ...start, wall: start.wall + length.wall }, zones, home) + length.exact;

/**
 * Which of a series' wall times another time names. Programs write exceptions in UTC, without a zone, as dates for timed
 * events and as times for all-day ones.
 */
export function slotOf(time: Time, start: Time, zones: Zones): number {
  if (start.isDate) return dayOf(time.wall);
  if (time.isDate) return time.wall + clockOf(start.wall);
  const [from, to] = [zoneOf(time, zones), zoneOf(start, zones)];
  return from && to && from !== to ? wallIn(to, instantIn(from, time.wall)) : time.wall;
}
