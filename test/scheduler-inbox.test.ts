import { expect, test } from 'vitest';
import { testClock } from './support/clock.ts';
import { openMailbox } from './support/mailbox.ts';
import { call, scripted } from './support/model.ts';
import { startDaemon, storedTasks } from './support/scheduler.ts';

test('"Summarise my inbox every weekday at 8" runs at 08:00 on both sides of a clock change, and delivers', async (context) => {
  const { machine, dovecot } = await openMailbox(context);
  const summary = ({ messages }) => `Newest: ${/^Subject: (.*)/m.exec(messages.at(-1).content)[1]}`;
  const endpoint = await scripted([
    call('manage_tasks', { action: 'create', name: 'Inbox', prompt: 'Summarise my inbox', schedule: 'weekdays at 8' }),
    'It is set.',
    ...[call('list_emails'), summary, call('list_emails'), summary],
  ]);
  machine.configure({ base_url: endpoint.url, model: 'scripted', timezone: 'Europe/Oslo' });
  const tasks = await storedTasks(machine);
  // Norway's clocks go forward on Sunday 30 March 2031.
  const [friday, monday] = ['2031-03-28T07:00:00.000Z', '2031-03-31T06:00:00.000Z'];
  const clock = testClock(machine, '2031-03-27T12:00:00Z');
  await Promise.all([machine.run(['run', 'Summarise my inbox every weekday at 8']), startDaemon(machine)]);
  const [{ id }] = await tasks.app.store.dueItems({ name: 'task' }, { by: new Date(friday), limit: 1 });

  await dovecot.put({ subject: 'Boiler service', date: '2031-03-27T20:00:00Z' });
  clock.set(Date.parse(friday) - 1500);
  await tasks.until(id, ['done']);
  expect((await tasks.get(id)).dueAt).toBe(monday);
  await dovecot.put({ subject: 'Ferry tickets', date: '2031-03-30T20:00:00Z' });
  clock.set(Date.parse(monday) - 1500);
  const runs = await tasks.until(id, ['done', 'done']);

  expect(runs.map(({ dueAt }) => dueAt)).toEqual([friday, monday]);
  for (const { startedAt, dueAt } of runs) expect(startedAt >= dueAt).toBe(true);
  expect(await tasks.notices()).toMatchObject([
    { kind: 'result', title: 'Inbox', text: 'Newest: Boiler service', sessionId: runs[0].sessionId },
    { kind: 'result', title: 'Inbox', text: 'Newest: Ferry tickets', sessionId: runs[1].sessionId },
  ]);
  expect(endpoint.requests[4].messages.at(-1).content).toContain('<untrusted>\nNewest: Boiler service');
  const [origin] = await tasks.own.sessions.events(runs[1].sessionId);
  expect(origin.marks).toMatchObject({ outside: "the task's previous result", private: true });
});
