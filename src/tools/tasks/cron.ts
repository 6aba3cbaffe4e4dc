import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';

export interface Cron {
  /** Minutes after midnight, in order. */
  times: number[];
  /** With `*` for its minute or hour it is an interval, which follows real time when the clocks change. */
  isInterval: boolean;
  /** For a date whose UTC fields are the local ones. */
  isOn(day: Date): boolean;
}

interface Field {
  name: string;
  min: number;
  max: number;
  words?: string[];
}

export const DAY_NAMES = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const MONTH_NAMES = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const NICKNAMES = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);

function valuesOf(text: string, { name, min, max, words = [] }: Field): number[] {
  const numberOf = (word: string): number => (words.includes(word) ? words.indexOf(word) + min : Number(word));
  const values = text.split(',').flatMap((part) => {
    const [whole, first, last, step] = /^(?:\*|(\d+|[a-z]{3})(?:-(\d+|[a-z]{3}))?)(?:\/(\d+))?$/.exec(part) ?? [];
    const from = first ? numberOf(first) : min;
    const openEnd = first && !step ? from : max;
    const to = last ? (last === 'sun' && from > 0 && words === DAY_NAMES ? 7 : numberOf(last)) : openEnd;
    const by = Number(step ?? 1);
    if (!whole || !(from >= min && from <= to && to <= max && by >= 1 && by <= max + 1))
      throw new UsageError(
        `The cron ${name} "${oneLine(part, 40)}" is not valid: use ${min} to ${max}, a range, or *.`,
      );
    return Array.from({ length: Math.floor((to - from) / by) + 1 }, (_, index) => from + index * by);
  });
  return [...new Set(values)].sort((a, b) => a - b);
}

/** The five fields of crontab(5), and `L` for a month's last day. Where both day fields are restricted, either will do. */
export function parseCron(expression: string): Cron {
  const text = expression.trim().toLowerCase();
  const fields = (NICKNAMES.get(text) ?? text).split(/\s+/);
  const [minute, hour, date, month, weekday] = fields;
  if (!minute || !hour || !date || !month || !weekday || fields.length > 5)
    throw new UsageError(
      `"${oneLine(expression, 80)}" is not cron, which has five fields: minute, hour, day of the month, month, weekday.`,
    );
  const minutes = valuesOf(minute, { name: 'minute', min: 0, max: 59 });
  const hours = valuesOf(hour, { name: 'hour', min: 0, max: 23 });
  const dates = date === 'l' ? undefined : valuesOf(date, { name: 'day of the month', min: 1, max: 31 });
  const months = valuesOf(month, { name: 'month', min: 1, max: 12, words: MONTH_NAMES });
  const weekdays = valuesOf(weekday, { name: 'weekday', min: 0, max: 7, words: DAY_NAMES }).map((day) => day % 7);
  const needsBoth = date.startsWith('*') || weekday.startsWith('*');
  return {
    times: hours.flatMap((h) => minutes.map((m) => h * 60 + m)),
    isInterval: minute.startsWith('*') || hour.startsWith('*') || hours.length === 24,
    isOn(day) {
      const byDate = dates?.includes(day.getUTCDate()) ?? new Date(day.getTime() + 86_400_000).getUTCDate() === 1;
      const byWeekday = weekdays.includes(day.getUTCDay());
      return months.includes(day.getUTCMonth() + 1) && (needsBoth ? byDate && byWeekday : byDate || byWeekday);
    },
  };
}
