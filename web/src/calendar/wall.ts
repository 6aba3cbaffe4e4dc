/**
 * A day is `2027-03-28`, and a wall time `2027-03-28T09:30`: what a clock in the user's zone shows. They are counted
 * and formatted as if in UTC, where every day has 24 hours, so the browser's own zone never enters.
 */
import { Temporal } from 'temporal-polyfill';

const MINUTE_MS = 60_000;
export const DAY_MINUTES = 24 * 60;
export const LAST_DAY = '9998-12-31';

export const dayOf = (wall: string): string => wall.slice(0, 10);
export const clockOf = (wall: string): string => wall.slice(11, 16);

export const asUtc = (wall: string): Date => new Date(`${dayOf(wall)}T${clockOf(wall) || '00:00'}Z`);

export const wallOf = (instant: string, zone: string): string =>
  Temporal.Instant.from(instant).toZonedDateTimeISO(zone).toPlainDateTime().toString({ smallestUnit: 'minute' });

export const wallNow = (zone: string): string => wallOf(new Date().toISOString(), zone);

export const addMinutes = (wall: string, minutes: number): string =>
  new Date(asUtc(wall).getTime() + minutes * MINUTE_MS).toISOString().slice(0, 16);

export const addDays = (day: string, days: number): string => dayOf(addMinutes(day, days * DAY_MINUTES));

export const addMonths = (day: string, months: number): string =>
  Temporal.PlainDate.from(day).add({ months }).toString();

export const minutesBetween = (from: string, to: string): number =>
  (asUtc(to).getTime() - asUtc(from).getTime()) / MINUTE_MS;

export const written = (options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat(undefined, { ...options, timeZone: 'UTC' });

const CLOCK = written({ timeStyle: 'short' });
export const clockText = (wall: string): string => CLOCK.format(asUtc(wall));

/** Days, where `allDay`, and then `end` is the day after the last. Otherwise wall times. */
export interface Span {
  allDay: boolean;
  start: string;
  end: string;
}

/** What ends at midnight does not touch the day that then begins. */
export const lastDayOf = ({ start, end }: Span): string => dayOf(end > start ? addMinutes(end, -1) : start);

export function spanText(span: Span): string {
  const day = { weekday: 'short', day: 'numeric', month: 'short', year: 'numeric' } as const;
  if (span.allDay) return written(day).formatRange(asUtc(span.start), asUtc(lastDayOf(span)));
  return written({ ...day, hour: 'numeric', minute: '2-digit' }).formatRange(asUtc(span.start), asUtc(span.end));
}
