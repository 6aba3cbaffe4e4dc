import { Temporal } from 'temporal-polyfill';
import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { NAMED_ZONE, zoneName } from './format.ts';
import { readIso } from './iso.ts';
import { type Reading, unclear } from './reading.ts';

const MAX_CHARS = 200;

export interface TimeOptions {
  /** The zone of a time that names none. Undefined is this machine's. */
  timeZone: string | undefined;
  now?: Date;
  /** The hour for a day that is given without one. Default: its start. */
  defaultHour?: number;
}

export interface ParsedTime {
  /** In UTC, as `Date.toISOString` gives it, so that such times sort as text. */
  at: string;
  /** False where only a day was given. */
  hasTime: boolean;
  /** A sentence for the user, where the clocks change at that time. */
  remark?: string;
}

const isoOf = ({ epochMilliseconds }: { epochMilliseconds: number }): string =>
  new Date(epochMilliseconds).toISOString();

function inZone(wall: Temporal.PlainDateTime, zone: string): Omit<ParsedTime, 'hasTime'> {
  const chosen = wall.toZonedDateTime(zone, { disambiguation: 'compatible' });
  const clock = wall.toPlainTime().toString({ smallestUnit: 'minute' });
  const at = isoOf(chosen);
  if (!chosen.toPlainDateTime().equals(wall))
    return { at, remark: `The clocks skip ${clock} that day, so the time was moved forward with them.` };
  if (!chosen.equals(wall.toZonedDateTime(zone, { disambiguation: 'later' })))
    return { at, remark: `The clocks go back that day and show ${clock} twice; this is the first.` };
  return { at };
}

async function read(text: string, zone: string, now: Date): Promise<Reading> {
  let there: Temporal.ZonedDateTime;
  try {
    there = Temporal.Instant.fromEpochMilliseconds(now.getTime()).toZonedDateTimeISO(zone);
  } catch {
    return unclear('names a time zone that is not known');
  }
  return readIso(text) ?? (await import('./english.ts')).readEnglish(text, there);
}

export async function resolveTime(given: string, options: TimeOptions): Promise<ParsedTime> {
  const { timeZone, now = new Date(), defaultHour = 0 } = options;
  const refusal = (why: string): UsageError =>
    new UsageError(
      `The time "${oneLine(given, 80)}" ${why}. Give the user's local time as YYYY-MM-DD HH:MM, or as in "tomorrow 9am" or "in 20 minutes".`,
    );
  if (given.length > MAX_CHARS) throw refusal('is too long');
  const text = oneLine(given, MAX_CHARS);
  const zone = NAMED_ZONE.exec(text)?.[1] ?? zoneName(timeZone);
  const reading = await read(text.replace(NAMED_ZONE, ''), zone, now).catch((error: unknown) => {
    if (error instanceof RangeError) return unclear('is too far off');
    throw error;
  });
  if (reading.kind === 'unclear') throw refusal(reading.why);
  const parsed =
    reading.kind === 'instant'
      ? { at: isoOf(reading.instant), hasTime: true }
      : {
          ...inZone(reading.hasTime ? reading.wall : reading.wall.with({ hour: defaultHour }), zone),
          hasTime: reading.hasTime,
        };
  if (!/^[1-9]\d{3}-/.test(parsed.at)) throw refusal('is too far off');
  return parsed;
}
