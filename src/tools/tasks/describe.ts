import { formatTime, zoneName } from '../time/format.ts';
import type { Task } from './task.ts';
import { recipientsOf } from './unasked.ts';

/** In the user's zone. */
export function nextRunOf({ dueAt, paused, runNow }: Task, timeZone: string | undefined): string {
  if (runNow) return 'Next run: now';
  if (paused !== undefined) return `Paused: ${paused.replace(/\.$/, '')}`;
  return dueAt ? `Next run: ${formatTime(dueAt, timeZone)}` : 'No more runs';
}

export function scheduleOf({ schedule }: Task, timeZone: string | undefined): string {
  if (schedule.kind === 'once') return `once, ${formatTime(schedule.at, timeZone)}`;
  return schedule.zone === zoneName(timeZone) ? schedule.text : `${schedule.text} ${schedule.zone}`;
}

/** All that a user has set, for a diff. */
export function renderTask(task: Task): string {
  const recipients = recipientsOf(task.grants).join(', ');
  return [
    `Name: ${task.name}`,
    `Schedule: ${scheduleOf(task, task.schedule.zone)}${task.paused === undefined ? '' : ' (paused)'}`,
    `Type: ${task.type}`,
    `Deliver: ${task.destination}`,
    ...(recipients ? [`May email unasked: ${recipients}`] : []),
    `Prompt: ${task.prompt}`,
  ].join('\n');
}
