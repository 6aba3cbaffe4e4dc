import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { formatTime, NAMED_ZONE, zoneName } from '../time/format.ts';
import { parseTime } from '../time/parse.ts';
import { MAX_SCHEDULE_CHARS } from './limits.ts';
import { DEFAULT_HOUR, readRecurrence } from './recurrence.ts';
import { nextAfter, type Schedule } from './schedule.ts';

const LOOKS_LIKE_CRON = /^@|^[\d*,/-]+ [\d*,/-]+ [\d*,/l-]+( |$)/i;

export function checkedZone(timeZone: string | undefined): string {
  const zone = zoneName(timeZone);
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions().timeZone;
    // Intl also knows short names such as IST, each as one of the several zones that people mean by it.
    if (zone.includes('/') || known === 'UTC' || timeZone === undefined) return zone;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new UsageError(`"${oneLine(zone, 60)}" is not a time zone. Use a name such as Europe/Oslo.`);
}

/** A schedule as people and models write it, perhaps followed by an IANA zone, and when it is first due. */
export async function readSchedule(
  given: string,
  timeZone: string | undefined,
  now = new Date(),
): Promise<{ schedule: Schedule; dueAt: string }> {
  const refusal = (why: string): UsageError =>
    new UsageError(
      `The schedule "${oneLine(given, 80)}" ${why}. Give local time, as in "weekdays at 08:00", "every 2 hours", "in 20 minutes", YYYY-MM-DD HH:MM, or cron.`,
    );
  if (given.length > MAX_SCHEDULE_CHARS) throw refusal('is too long');
  const whole = oneLine(given, MAX_SCHEDULE_CHARS);
  const named = NAMED_ZONE.exec(whole)?.[1];
  const zone = named ? checkedZone(named) : zoneName(timeZone);
  const text = whole.replace(NAMED_ZONE, '');
  if (!text) throw refusal('is empty');

  const repeats = LOOKS_LIKE_CRON.test(text) ? { cron: text } : readRecurrence(text);
  if (!repeats) {
    const { at } = await parseTime(text, { timeZone: zone, now, defaultHour: DEFAULT_HOUR });
    if (Date.parse(at) < now.getTime())
      throw refusal(`is in the past (it is now ${formatTime(now.toISOString(), zone)})`);
    return { schedule: { kind: 'once', at, zone, text }, dueAt: at };
  }
  if ('why' in repeats) throw refusal(repeats.why);
  const schedule: Schedule =
    'cron' in repeats
      ? { kind: 'cron', ...repeats, zone, text }
      : { kind: 'every', ...repeats, from: now.toISOString(), zone, text };
  const dueAt = nextAfter(schedule, now);
  if (!dueAt) throw refusal('names a date that never comes');
  return { schedule, dueAt };
}
