import { UsageError } from '../../../core/errors.ts';
import { checkedZone, readSchedule } from '../../../tools/tasks/read-schedule.ts';
import { nextAfter } from '../../../tools/tasks/schedule.ts';
import { formatTime } from '../../../tools/time/format.ts';
import { parseTime } from '../../../tools/time/parse.ts';
import type { Options } from '../flags.ts';
import { withApp } from '../open-app.ts';
import { print } from '../terminal/screen.ts';
import { named, scheduleIn } from './schedule.ts';

const MAX_COUNT = 10_000;

export function next(task: string | undefined, options: Options): Promise<void> {
  const count = Number(options.count ?? 5);
  if (!Number.isInteger(count) || count < 1 || count > MAX_COUNT)
    throw new UsageError(`--count takes a whole number from 1 to ${MAX_COUNT}.`);
  return withApp({ ...options, quiet: true }, async ({ data }) => {
    const timeZone = options.tz === undefined ? data.timeZone : checkedZone(options.tz);
    const from = options.from === undefined ? new Date() : new Date((await parseTime(options.from, { timeZone })).at);
    const { schedule } =
      task === undefined ? await readSchedule(scheduleIn(options), timeZone, from) : (await named(data, task)).state;
    const times: string[] = [];
    for (let at = nextAfter(schedule, from); at && times.length < count; at = nextAfter(schedule, new Date(at)))
      times.push(at);
    print(options.json ? JSON.stringify(times) : times.map((at) => formatTime(at, timeZone)).join('\n'));
  });
}
