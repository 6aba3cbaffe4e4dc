import { Temporal } from 'temporal-polyfill';
import { type Reading, unclear } from './reading.ts';

const ISO = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d?)(:\d\d(?::\d\d(?:\.\d{1,9})?)?) ?(z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Undefined for what is not in this form. */
export function readIso(text: string): Reading | undefined {
  const [, date, hour, rest, offset] = ISO.exec(text) ?? [];
  if (!date) return undefined;
  const local = hour ? `${date}T${hour.padStart(2, '0')}${rest}` : date;
  try {
    if (offset) return { kind: 'instant', instant: Temporal.Instant.from(local + offset) };
    return { kind: 'wall', wall: Temporal.PlainDateTime.from(local), hasTime: hour !== undefined };
  } catch {
    return unclear('is not a date and time that exists');
  }
}
