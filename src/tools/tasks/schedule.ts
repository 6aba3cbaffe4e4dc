import * as z from 'zod';
import { wallTime } from '../time/format.ts';
import { type Cron, parseCron } from './cron.ts';

/** `zone` is an IANA name, and `text` the schedule as it was given. */
const common = { zone: z.string(), text: z.string() };

export const Schedule = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('once'), at: z.string(), ...common }),
  z.object({ kind: z.literal('every'), minutes: z.number(), from: z.string(), ...common }),
  z.object({ kind: z.literal('cron'), cron: z.string(), ...common }),
]);
export type Schedule = z.infer<typeof Schedule>;

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
/** A 29 February on a given weekday can be 40 years off. */
const HORIZON = 41 * 366 * DAY;

/** For an instant on a whole minute. */
const offsetAt = (at: number, zone: string): number =>
  Date.parse(`${wallTime(new Date(at).toISOString(), zone)}Z`) - at;

/** The instants at which it fires on a local day, whose midnight is given as if it were UTC. */
function firingsOn(day: number, cron: Cron, zone: string): number[] {
  let [low, change] = [day - DAY, day + 2 * DAY];
  const [before, after] = [offsetAt(low, zone), offsetAt(change, zone)];
  while (before !== after && change - low > MINUTE) {
    const middle = low + Math.floor((change - low) / MINUTE / 2) * MINUTE;
    if (offsetAt(middle, zone) === before) low = middle;
    else change = middle;
  }
  return cron.times.flatMap((minutes) => {
    const wall = day + minutes * MINUTE;
    const shown = [wall - before < change ? [wall - before] : [], wall - after >= change ? [wall - after] : []].flat();
    return cron.isInterval ? shown : [shown[0] ?? change];
  });
}

function nextFiring(cron: Cron, zone: string, after: number): number | undefined {
  let next = Infinity;
  const first = Math.floor(after / DAY) * DAY - DAY;
  for (let day = first; day < Math.min(next + DAY, first + HORIZON); day += DAY)
    if (cron.isOn(new Date(day))) next = Math.min(next, ...firingsOn(day, cron, zone).filter((at) => at > after));
  return next === Infinity ? undefined : next;
}

/**
 * The first due time strictly after an instant, in ISO form, if there is one. A time of day that the clocks skip is due
 * as the gap ends, and one that they repeat is due the first time only. Intervals follow real time.
 */
export function nextAfter(schedule: Schedule, instant: Date): string | undefined {
  const after = instant.getTime();
  if (schedule.kind === 'once') return Date.parse(schedule.at) > after ? schedule.at : undefined;
  if (schedule.kind === 'every') {
    const [from, step] = [Date.parse(schedule.from), schedule.minutes * MINUTE];
    return new Date(from + Math.max(1, Math.floor((after - from) / step) + 1) * step).toISOString();
  }
  const next = nextFiring(parseCron(schedule.cron), schedule.zone, after);
  return next === undefined ? undefined : new Date(next).toISOString();
}
