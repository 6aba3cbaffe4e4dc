import type { Command } from 'commander';
import { repeatable, withModelFlags, withToolFlags } from '../flags.ts';
import { add, type Does } from './define.ts';

const commands = () => import('../commands/schedule.ts');

const withTiming = (command: Command): Command =>
  command
    .option('--when <schedule>', 'as in "weekdays at 8:00", "every 2 hours", "in 20 minutes" or an ISO time')
    .option('--cron <expression>', 'the schedule as five fields of cron')
    .option('--tz <zone>', 'an IANA time zone (default: yours)');

export function defineSchedule(program: Command, does: Does): void {
  const schedule = add(program, 'schedule', 'have work done later, or again and again');
  const adding = withTiming(add(schedule, 'add <prompt...>', 'create a task'))
    .option('--name <name>', 'what to call it (default: the start of the prompt)')
    .option('--research', 'research the prompt and write a report')
    .option('--deliver <where>', 'app, telegram, email or ntfy (default: app)')
    .option('--json', 'print the task as JSON');
  repeatable(adding, '--may-email <address>', 'may', 'let it mail this address, or "me", unasked (repeatable)');
  does(withToolFlags(withModelFlags(adding)), async (words, options) => (await commands()).add(words, options));
  does(add(schedule, 'list', 'list the tasks').option('--json', 'print them as JSON'), async (_, options) =>
    (await commands()).list(options),
  );
  for (const [verb, description] of [
    ['rm', 'delete a task and its history'],
    ['pause', 'keep a task from running'],
    ['resume', 'let a paused task run again'],
  ] as const) {
    does(add(schedule, `${verb} <task>`, description), async ([task = ''], options) =>
      (await commands()).change(verb, task, options),
    );
  }
  does(add(schedule, 'run <task>', 'run a task now, and print its result'), async ([task = ''], options) =>
    (await import('../commands/schedule-run.ts')).run(task, options),
  );
  does(
    withTiming(add(schedule, 'next [task]', 'show when a task or a schedule is due'))
      .option('--from <time>', 'count from this time (default: now)')
      .option('--count <n>', 'how many times to show (default 5)')
      .option('--json', 'print an array of ISO times'),
    async ([task], options) => (await import('../commands/schedule-next.ts')).next(task, options),
  );
  does(add(schedule, 'daemon', 'run tasks and reminders, without the web app'), async (_, options) =>
    (await import('../commands/daemon.ts')).daemon(options),
  );
}
