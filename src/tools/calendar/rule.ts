import * as z from 'zod';
import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { MAX_RULE_CHARS } from './limits.ts';
import { readWall, WEEKDAYS } from './wall.ts';

const Frequency = z.enum(['SECONDLY', 'MINUTELY', 'HOURLY', 'DAILY', 'WEEKLY', 'MONTHLY', 'YEARLY']);
const Numbers = z.array(z.number()).optional();

/** An RRULE without its end. A stored format. */
export const Pattern = z.object({
  frequency: Frequency,
  interval: z.number(),
  weekStart: z.number(),
  /** `nth` is 0 for every one. */
  weekdays: z.array(z.object({ weekday: z.number(), nth: z.number() })).optional(),
  months: Numbers,
  weeks: Numbers,
  yearDays: Numbers,
  monthDays: Numbers,
  hours: Numbers,
  minutes: Numbers,
  seconds: Numbers,
  positions: Numbers,
});
export type Pattern = z.infer<typeof Pattern>;

/** `last` is the latest wall time that it may give. A stored format. */
export const Rule = Pattern.extend({ last: z.number() });
export type Rule = z.infer<typeof Rule>;

const LISTS = {
  BYMONTH: ['months', 1, 12],
  BYWEEKNO: ['weeks', -53, 53],
  BYYEARDAY: ['yearDays', -366, 366],
  BYMONTHDAY: ['monthDays', -31, 31],
  BYHOUR: ['hours', 0, 23],
  BYMINUTE: ['minutes', 0, 59],
  BYSECOND: ['seconds', 0, 59],
  BYSETPOS: ['positions', -366, 366],
} as const;
const KNOWN = ['FREQ', 'INTERVAL', 'COUNT', 'UNTIL', 'WKST', 'BYDAY', 'RSCALE', 'SKIP', ...Object.keys(LISTS)];

export function partsOf(text: string): Map<string, string> {
  const parts = text.toUpperCase().replace(/\s|^\s*RRULE:/g, '');
  return new Map(
    parts
      .split(';')
      .filter(Boolean)
      .map((part) => [part.replace(/=.*/, ''), part.replace(/^[^=]*=?/, '')]),
  );
}

/** `text` with some parts set, or taken out where they are undefined. */
export function withParts(text: string, changes: Record<string, string | undefined>): string {
  const parts = Object.entries({ FREQ: undefined, ...Object.fromEntries(partsOf(text)), ...changes });
  return parts.flatMap(([name, value]) => (value ? `${name}=${value}` : [])).join(';');
}

export function parseRule(text: string): { pattern: Pattern; count?: number; until?: ReturnType<typeof readWall> } {
  const refusal = (why: string): UsageError => new UsageError(`The rule "${oneLine(text, 80)}" ${why}.`);
  if (text.length > 4 * MAX_RULE_CHARS) throw refusal('is too long');
  const parts = partsOf(text);
  const bad = (name: string): never => {
    throw refusal(`has a ${name} that cannot be used`);
  };
  const frequency = Frequency.safeParse(parts.get('FREQ')).data;
  if (!frequency) throw refusal('needs a FREQ, as in FREQ=WEEKLY;BYDAY=MO,WE;COUNT=10');
  const unknown = [...parts.keys()].find((name) => !KNOWN.includes(name) && !name.startsWith('X-'));
  if (unknown) throw refusal(`has the unknown part ${oneLine(unknown, 20)}`);
  if ((parts.get('RSCALE') ?? 'GREGORIAN') !== 'GREGORIAN') bad('RSCALE');
  if ((parts.get('SKIP') ?? 'OMIT') !== 'OMIT') bad('SKIP');

  const whole = (name: string, value: string): number => (/^[+-]?\d{1,12}$/.test(value) ? Number(value) : bad(name));
  const weekday = (name: string, value: string): number =>
    WEEKDAYS.includes(value) ? WEEKDAYS.indexOf(value) : bad(name);
  const list = (name: string): string[] | undefined =>
    parts.get(name) ? parts.get(name)?.split(',').filter(Boolean) : undefined;
  const pattern: Pattern = {
    frequency,
    interval: Math.max(1, whole('INTERVAL', parts.get('INTERVAL') || '1')),
    weekStart: weekday('WKST', parts.get('WKST') || 'MO'),
  };
  const weekdays = list('BYDAY');
  if (weekdays)
    pattern.weekdays = weekdays.map((it) => ({
      weekday: weekday('BYDAY', it.slice(-2)),
      nth: whole('BYDAY', it.slice(0, -2) || '0'),
    }));
  for (const [name, [field, least, most]] of Object.entries(LISTS)) {
    const values = list(name)?.map((it) => whole(name, it));
    if (values?.some((it) => it < least || it > most || (it === 0 && least !== 0))) bad(name);
    if (values) pattern[field] = [...new Set(values)].sort((a, b) => a - b);
  }
  // Some programs write COUNT=-1 or COUNT=0 for "no count".
  const count = whole('COUNT', parts.get('COUNT') || '0');
  const until = parts.get('UNTIL');
  return {
    pattern,
    count: count > 0 ? count : undefined,
    until: until ? (readWall(until) ?? bad('UNTIL')) : undefined,
  };
}
