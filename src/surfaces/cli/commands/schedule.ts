import { dataFolder } from '../../../config/paths.ts';
import { Destination } from '../../../core/delivery.ts';
import { UsageError } from '../../../core/errors.ts';
import { inert } from '../../../core/inert.ts';
import type { Item, UserData } from '../../../core/shelf.ts';
import { oneLine } from '../../../core/text.ts';
import { schedulerNotice } from '../../../host/schedulers.ts';
import { findItem } from '../../../tools/items/find.ts';
import { parseCron } from '../../../tools/tasks/cron.ts';
import { nextRunOf, scheduleOf } from '../../../tools/tasks/describe.ts';
import { lastOutcomeOf } from '../../../tools/tasks/history.ts';
import { addTask, allTasks, pauseTask, removeTask, resumeTask } from '../../../tools/tasks/manage.ts';
import { summaryOf } from '../../../tools/tasks/read.ts';
import { checkedZone } from '../../../tools/tasks/read-schedule.ts';
import { TASK, type Task } from '../../../tools/tasks/task.ts';
import type { Options } from '../flags.ts';
import { announceWorkspace, withApp } from '../open-app.ts';
import { columns, note, print, warn } from '../terminal/screen.ts';

export const named = (data: UserData, task: string): Promise<Item<Task>> =>
  findItem(data.shelf(TASK), task, '`quiver schedule list` shows the ids.');

export function scheduleIn({ when, cron }: Options): string {
  const schedule = when ?? cron;
  if (schedule === undefined || (when !== undefined && cron !== undefined))
    throw new UsageError('Give either --when, as in --when "weekdays at 8:00", or --cron.');
  if (cron !== undefined) parseCron(cron);
  return schedule;
}

function show({ id, state }: Item<Task>, { timeZone }: UserData, { json }: Options): void {
  print(
    json ? JSON.stringify(summaryOf({ id, state })) : inert(`${id}  ${state.name}. ${nextRunOf(state, timeZone)}.`),
  );
  const notice = state.paused === undefined && schedulerNotice(dataFolder());
  if (notice) warn(notice);
}

export function add(words: string[], options: Options): Promise<void> {
  const { name, tz, research, deliver = 'app', may: mayEmail } = options;
  const destination = Destination.safeParse(deliver).data;
  if (!destination) throw new UsageError(`--deliver takes one of ${Destination.options.join(', ')}.`);
  const [prompt, schedule] = [words.join(' '), scheduleIn(options)];
  return withApp(options, async (app) => {
    announceWorkspace(app, options);
    const { after } = await addTask(
      tz === undefined ? app.data : { ...app.data, timeZone: checkedZone(tz) },
      { name, prompt, schedule, destination, mayEmail, type: research ? 'research' : 'agent' },
      await app.inheritance(prompt),
    );
    show(after, app.data, options);
  });
}

export function list(options: Options): Promise<void> {
  return withApp({ ...options, quiet: true }, async ({ data }) => {
    const tasks = await allTasks(data);
    if (options.json) return print(JSON.stringify(tasks.map(summaryOf)));
    if (tasks.length === 0) return note('There are no tasks. Add one: quiver schedule add --when daily "…"');
    const rows: string[][] = [];
    for (const { id, state } of tasks) {
      const last = await lastOutcomeOf(data, id);
      const cells = [id, state.name, scheduleOf(state, data.timeZone), nextRunOf(state, data.timeZone)];
      rows.push([...cells.map((cell) => inert(oneLine(cell, 70))), last ? `Last run: ${last}` : '']);
    }
    print(columns(rows).join('\n'));
  });
}

export function change(verb: 'rm' | 'pause' | 'resume', task: string, options: Options): Promise<void> {
  return withApp({ ...options, quiet: true }, async ({ data }) => {
    const { id, state } = await named(data, task);
    const { after } = await { rm: removeTask, pause: pauseTask, resume: resumeTask }[verb](data, id);
    if (after) show(after, data, options);
    else note(inert(`Deleted ${id}, ${state.name}.`));
  });
}
