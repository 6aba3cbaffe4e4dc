import { UsageError } from '../../core/errors.ts';
import { formatTime } from '../time/format.ts';
import { parseTime } from '../time/parse.ts';

const DEFAULT_HOUR = 9;
/** The time that a model is told has no seconds, and its reply takes a while. */
const GRACE_MS = 120_000;
const CLEARS = /^(none|null|never|clear|remove|off|no|false)$/i;

export interface Reminder {
  /** Undefined clears it. */
  at: string | undefined;
  /** What was assumed, for the user. */
  remark?: string;
}

/** `present` is the time that the note has already, which may be given again even if it has passed. */
export async function readReminder(text: string, timeZone: string | undefined, present?: string): Promise<Reminder> {
  if (CLEARS.test(text.trim())) return { at: undefined };
  const now = new Date();
  const { at, hasTime, remark } = await parseTime(text, { timeZone, now, defaultHour: DEFAULT_HOUR });
  if (at !== present && Date.parse(at) < now.getTime() - GRACE_MS)
    throw new UsageError(
      `${formatTime(at, timeZone)} has passed: it is now ${formatTime(now.toISOString(), timeZone)}. Give a later ${hasTime ? 'time' : 'day, or an hour'}.`,
    );
  return { at, remark: hasTime ? remark : `No hour was given, so it is ${DEFAULT_HOUR} in the morning.` };
}
