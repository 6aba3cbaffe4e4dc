import { casual, type ParsedResult } from 'chrono-node/en';
import { Temporal } from 'temporal-polyfill';
import { type Reading, unclear } from './reading.ts';

/** The hour that each stands for alone, and the hours that it can settle, as in "tonight at 8". */
const DAY_PARTS = [
  { word: /morning/i, hour: 9, from: 0, to: 11 },
  { word: /afternoon/i, hour: 15, from: 12, to: 18 },
  { word: /evening/i, hour: 18, from: 16, to: 23 },
  { word: /\b(to)?night/i, hour: 20, from: 18, to: 23 },
];
type ParsedComponents = ParsedResult['start'];

const FILLER = /\b(at|on|by|the|this)\b|[\s,.]/gi;
const NUMERIC_OFFSET = /\b(utc|gmt)\b|\dz\b|[+-]\d\d:?\d\d$/i;
/** chrono counts on this machine's clock, so lengths of time are measured from a day when no clocks change. */
const QUIET_DAY = Temporal.PlainDateTime.from('2001-06-10T12:00');

/** chrono knows no IANA zones. It is given the user's wall time as if that were this machine's, and gives one back. */
function parseWhole(text: string, now: Temporal.PlainDateTime): ParsedResult | undefined {
  const reference = new Date(now.year, now.month - 1, now.day, now.hour, now.minute, now.second);
  const [result] = casual.parse(text, reference, { forwardDate: true });
  return result && !text.replace(result.text, '').replace(FILLER, '') ? result : undefined;
}

function wallOf(parsed: ParsedComponents): Temporal.PlainDateTime {
  const get = (field: Parameters<ParsedComponents['get']>[0]): number => parsed.get(field) ?? 0;
  return new Temporal.PlainDateTime(get('year'), get('month'), get('day'), get('hour'), get('minute'), get('second'));
}

/** Why the words could mean more than one time, where chrono would just pick one. */
function doubtAbout(text: string, { start, end }: ParsedResult): string | undefined {
  const { day, month, hour, dayOfWeek } = wallOf(start);
  if (end) return 'is a range, not one time';
  if (start.isCertain('month') && !start.isCertain('day')) return 'names no day';
  if (start.tags().has('parser/SlashDateFormatParser') && day <= 12 && day !== month)
    return 'could have the day or the month first';
  if (start.isCertain('weekday') && start.isCertain('day') && start.get('weekday') !== dayOfWeek % 7)
    return 'names a weekday that is not that of the date';
  if (/midnight/i.test(text) && !/^(at )?midnight$/i.test(text))
    return 'could be the start or the end of that day (say 00:00 or 23:59)';
  if (start.isCertain('timezoneOffset') && !NUMERIC_OFFSET.test(text))
    return 'has a short zone name, which can mean several (use one such as America/New_York)';
  if (!start.isCertain('hour') || /\d ?[ap]\.?m?\b|\b\d\d:\d\d|\b0\d\.\d\d|\b(noon|midday|midnight)/i.test(text))
    return undefined;
  const part = DAY_PARTS.find(({ word }) => word.test(text));
  const isSettled = part ? hour >= part.from && hour <= part.to : hour === 0 || hour >= 12;
  return isSettled ? undefined : `could be ${hour % 12 || 12}am or ${hour % 12 || 12}pm`;
}

/** Every word must count, so that "every day at 9am" is not taken for "at 9am". */
export function readEnglish(given: string, now: Temporal.ZonedDateTime): Reading {
  const text = given.replace(/\b(the )?day after tomorrow\b/i, 'in 2 days');
  const result = parseWhole(text, now.toPlainDateTime());
  if (!result) return unclear('could not be read as one time');
  const { start } = result;
  if (start.tags().has('casualReference/now')) return { kind: 'instant', instant: now.toInstant() };
  const length = start.tags().has('result/relativeDateAndTime') && parseWhole(text, QUIET_DAY);
  if (length) {
    const elapsed = QUIET_DAY.until(wallOf(length.start), { largestUnit: 'hour' });
    return { kind: 'instant', instant: now.toInstant().add(elapsed) };
  }
  const doubt = doubtAbout(text, result);
  if (doubt) return unclear(doubt);

  const wall = wallOf(start);
  if (start.isCertain('timezoneOffset')) {
    const instant = wall.toZonedDateTime('UTC').toInstant();
    return { kind: 'instant', instant: instant.subtract({ minutes: start.get('timezoneOffset') ?? 0 }) };
  }
  if (start.isCertain('hour')) return { kind: 'wall', wall, hasTime: true };
  // chrono has earlier hours for the parts of a day, and would pass over today once those are gone.
  const namesDay = start.isCertain('day') || start.isCertain('weekday');
  const hour = DAY_PARTS.find(({ word }) => word.test(text))?.hour;
  const day = namesDay ? wall.toPlainDate() : now.toPlainDate();
  return { kind: 'wall', wall: day.toPlainDateTime({ hour: hour ?? 0 }), hasTime: hour !== undefined };
}
