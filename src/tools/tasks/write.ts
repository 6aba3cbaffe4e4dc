import { destinationOf } from '../../core/delivery.ts';
import type { Effect } from '../../core/effect.ts';
import { UsageError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import type { ToolContext, ToolResult } from '../../core/tool.ts';
import { type Changed, changesOf, labelOf } from '../items/change.ts';
import { refOf } from '../items/find.ts';
import { nextRunOf, renderTask, scheduleOf } from './describe.ts';
import type { Input } from './input.ts';
import { addTask, editTask, type Fields, pauseTask, removeTask, requestRun, resumeTask } from './manage.ts';
import { namedTask, summaryOf } from './read.ts';
import { readSchedule } from './read-schedule.ts';
import { TASK, type Task } from './task.ts';
import { mailGrants, recipientsOf } from './unasked.ts';

type Action = Exclude<Input['action'], 'list'>;

const DONE: Record<Action, string> = {
  create: 'Created',
  edit: 'Changed',
  delete: 'Deleted',
  pause: 'Paused',
  resume: 'Resumed',
  run: 'Queued',
};

/** Models fill the fields that they do not mean with blanks. Without an id, an edit's `name` says which task. */
const fieldsOf = (input: Input): Fields => ({
  name: (input.action === 'create' || input.id || input.task_id ? input.name : undefined) || undefined,
  prompt: input.prompt || undefined,
  schedule: input.schedule || undefined,
  type: input.task_type,
  destination: input.deliver,
  mayEmail: input.may_email,
});

export async function effectsOf(input: Input, context: ToolContext): Promise<Effect[]> {
  const { action } = input;
  const { data, outside, workspace } = context;
  const stops = action === 'pause' || action === 'delete';
  if (outside.surface === 'scheduler' && !stops)
    throw new UsageError(`A scheduled run cannot ${action} tasks. Do the work itself now, and give the result.`);
  const old = action === 'create' ? undefined : (await namedTask(input, context)).state;
  if (stops) return [{ kind: 'change', what: 'a task' }];
  if (old && action !== 'edit') return [{ kind: 'instruct', what: 'task', text: `${action}\n${renderTask(old)}` }];

  const { name = old?.name, prompt = old?.prompt, schedule, mayEmail } = fieldsOf(input);
  if (!prompt) throw new UsageError('A task needs a prompt: what to do each time.');
  // Nobody is asked about a task that could not be stored.
  if (schedule || !old) await readSchedule(schedule ?? '', old?.schedule.zone ?? data.timeZone);
  const text = `${name ?? 'A task'} (${schedule ?? old?.schedule.text}): ${prompt}`;
  const effects: Effect[] = [{ kind: 'instruct', what: 'task', text }];
  const recipients = recipientsOf(mayEmail ? await mailGrants(mayEmail, data) : (old?.grants ?? []));
  if (recipients.length > 0)
    effects.push({
      kind: 'authorize',
      what: `mail ${recipients.join(', ')} without asking, whatever it has read`,
      text,
    });
  if (old && prompt !== old.prompt && old.inheritance.workspace !== workspace.root)
    effects.push({ kind: 'authorize', what: `follow a new prompt in ${old.inheritance.workspace}`, text });
  return effects;
}

async function carryOut(action: Action, input: Input, context: ToolContext): Promise<Changed<Task>> {
  const { data, outside, remember } = context;
  const fields = fieldsOf(input);
  if (action === 'create') {
    const destination = fields.destination ?? destinationOf(outside.surface);
    return addTask(data, { ...fields, destination }, await context.inheritance(), context);
  }
  const { id } = await namedTask(input, context);
  if (action !== 'edit')
    return { delete: removeTask, pause: pauseTask, resume: resumeTask, run: requestRun }[action](data, id, context);
  if (Object.values(fields).every((value) => value === undefined))
    throw new UsageError('Nothing was done: give the id, and the new name, prompt, schedule or deliver.');
  return editTask(data, id, fields, { remember, inheritance: await context.inheritance() });
}

export async function changeTask(action: Action, input: Input, context: ToolContext): Promise<ToolResult> {
  const { timeZone } = context.data;
  const shelf = context.data.shelf(TASK);
  const changed = await carryOut(action, input, context);
  const { id, before, after } = changed;
  const changes = action === 'run' ? [] : await changesOf(shelf, changed, renderTask);
  if (!after) return { text: `Deleted ${before ? labelOf(shelf, before) : 'the task'}.`, data: { id }, changes };

  const { state } = after;
  const lost = (before?.state.inheritance.tools.length ?? 0) - state.inheritance.tools.length;
  const notice = TASK.dueAt?.(state) && context.outside.schedulerNotice();
  if (notice) context.notify(notice);
  const lines = [
    `${DONE[action]} ${labelOf(shelf, after)} (id ${id}), ${scheduleOf(state, timeZone)}.`,
    action !== 'pause' &&
      `${nextRunOf(state, timeZone)}. Its result will be delivered (${state.destination}); do not wait for it.`,
    lost > 0 && `It lost ${plural(lost, 'tool')} that this conversation does not have.`,
    state.type === 'research' && !context.outside.facilities.search && 'Research will fail until web search is set up.',
    notice,
  ];
  return { text: lines.filter(Boolean).join(' '), data: summaryOf(after), changes, items: [refOf(shelf, after)] };
}
