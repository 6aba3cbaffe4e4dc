import { DAY_NAMES } from './cron.ts';

export const DEFAULT_HOUR = 8;

/** `why` follows the quoted words in a sentence. */
export type Recurrence = { cron: string } | { minutes: number } | { why: string };

const DAY = '(?:sun|mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?)(?:days?)?';
const DAYS = new RegExp(`\\b(${DAY})(?: ?(?:-|–|to|through) ?(${DAY}))?\\b`, 'g');
const REPEATS = new RegExp(
  `\\b(every(day)?|each|hourly|daily|nightly|weekly|monthly|yearly|(week|work)days?|weekends|(sun|mon|tues|wednes|thurs|fri|satur)days|${DAY} ?(-|–|to|through) ?${DAY})\\b`,
);
const INTERVAL = /^(?:every|each) (?:(\d{1,6}) ?)?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)$/;
const CLOCK = /\b(\d\d?)(?:[:.](\d\d))? ?(?:([ap])\.?m\b\.?|o'clock\b|\b)/g;
const FILLER = /\b(every(day)?|each|daily|day|weekly|week|monthly|month|at|on|in|of|the|and)\b|[\s,&]/g;
/** The hours that each part of a day can mean. */
const DAY_PARTS: [RegExp, number, number][] = [
  [/\bmornings?\b/g, 1, 11],
  [/\bafternoons?\b/g, 12, 18],
  [/\b(evenings?|night(s|ly)?)\b/g, 17, 23],
];

/** With no am, pm or part of the day, 6 to 23 are read on a 24-hour clock. An earlier hour needs its leading zero. */
function hourOf(digits: string, half: string | undefined, part: [number, number] | undefined): number | undefined {
  const hour = Number(digits);
  if (half) return hour >= 1 && hour <= 12 ? (hour % 12) + (half === 'p' ? 12 : 0) : undefined;
  if (part) return [hour, hour + 12].find((it) => it >= part[0] && it <= part[1]);
  return hour <= 23 && (hour >= 6 || digits.startsWith('0')) ? hour : undefined;
}

function weekdaysIn([, first = '', last = first]: RegExpMatchArray): number[] {
  const [from = 0, to = 0] = [first, last].map((name) => DAY_NAMES.indexOf(name.slice(0, 3)));
  return Array.from({ length: ((to - from + 7) % 7) + 1 }, (_, index) => (from + index) % 7);
}

function readCalendar(text: string): Recurrence {
  let rest = text
    .replace(/\b(noon|midday)\b/g, '12pm')
    .replace(/\b(week|work|working |business )days?\b/g, 'mon-fri')
    .replace(/\bweekends?\b/g, 'sat-sun');
  function take(pattern: RegExp): RegExpMatchArray[] {
    const found = [...rest.matchAll(pattern)];
    rest = rest.replace(pattern, ' ');
    return found;
  }
  if (/\b(every|each) (other|\d+ ?day|\d+(st|nd|rd|th)? ?(week|month))/.test(text))
    return { why: 'skips days, weeks or months, which is not supported (name the weekdays or dates)' };
  const weekdays = take(DAYS).flatMap(weekdaysIn);
  const dates = take(/\b(?:(\d\d?)(?:st|nd|rd|th)|(first|last)(?= day\b| of\b))\b/g).map(
    ([, date, word]) => date ?? (word === 'first' ? '1' : 'L'),
  );
  if (weekdays.length > 0 && /midnight/.test(rest))
    return { why: 'could be the start or the end of that day (say 00:00 or 23:59)' };
  rest = rest.replace('midnight', '12am');
  const parts = DAY_PARTS.filter(([word]) => take(word).length > 0);
  const part = parts[0];
  const clocks = take(CLOCK);
  if (rest.replace(FILLER, '') || parts.length > 1 || /\b(on|the|every|each) \d+\b(?![:.]| ?[ap]m)/.test(text))
    return { why: 'could not be read' };

  const isMonthly = /\bmonth/.test(text);
  if (isMonthly !== dates.length > 0 || (isMonthly && weekdays.length > 0))
    return { why: 'needs one day of the month, as in "monthly on the 1st"' };
  if (dates.some((date) => Number(date) > 28))
    return { why: 'names a day that some months lack (say "the last day of every month", or use cron)' };
  if (/\bweek(ly)?\b/.test(text) && weekdays.length === 0) return { why: 'names no weekday' };
  if (!isMonthly && weekdays.length === 0 && !part && !/day|daily/.test(text)) return { why: 'names no days' };
  if (clocks.length === 0 && part && part[1] > DEFAULT_HOUR) return { why: 'names no hour' };

  if (weekdays.length > 0 && /night/.test(text) && clocks.some((clock) => clock[3] === 'a'))
    return { why: 'could mean that day or the next (name the day on which the hour falls, without "night")' };

  const hasHalves = clocks.some((clock) => clock[3]);
  const times = clocks.map(([, digits = '', minute = '0', half]) => ({
    // In "8 and 9pm", the pm may or may not be meant for both.
    hour: hasHalves && !half && Number(digits) <= 12 ? undefined : hourOf(digits, half, part && [part[1], part[2]]),
    minute: Number(minute),
  }));
  if (times.some(({ hour, minute }) => hour === undefined || minute > 59))
    return { why: 'has a time that is not clear (use 24-hour HH:MM)' };
  const [minute = 0, ...others] = new Set(times.map((time) => time.minute));
  if (others.length > 0) return { why: 'has times with different minutes (make a task for each)' };
  const hours = times.map((time) => time.hour).join() || DEFAULT_HOUR;
  return { cron: `${minute} ${hours} ${dates.join() || '*'} * ${[...new Set(weekdays)].join() || '*'}` };
}

/** English for something that repeats. Every word must count. Undefined where nothing says that it repeats. */
export function readRecurrence(given: string): Recurrence | undefined {
  const text = given.toLowerCase().replace(/\.$/, '');
  if (text === 'hourly') return { minutes: 60 };
  if (/^every half (an )?hour$/.test(text)) return { minutes: 30 };
  const [, amount = '1', unit] = INTERVAL.exec(text) ?? [];
  if (!unit) return REPEATS.test(text) ? readCalendar(text) : undefined;
  const minutes = (Number(amount) * (unit.startsWith('h') ? 3600 : unit.startsWith('m') ? 60 : 1)) / 60;
  return minutes >= 1 && Number.isInteger(minutes) ? { minutes } : { why: 'must be whole minutes, and at least one' };
}
