import { expect, test } from 'vitest';
import { decide } from '../src/policy/decide.ts';
import { TASK } from '../src/tools/tasks/task.ts';
import { call, runScript, scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';

const BRIEF = { action: 'create', name: 'Brief', prompt: 'Summarise my inbox', schedule: 'every weekday at 8' };
const signal = new AbortController().signal;

async function open() {
  const machine = scratch();
  machine.configure({ timezone: 'Asia/Tokyo' });
  const app = await machine.app();
  const stored = async () => (await app.data.shelf(TASK).list({ limit: 9 })).map(({ state }) => state);
  const tasks = (args, by = app) => by.call({ name: 'manage_tasks', arguments: args }, { signal });
  return { machine, app, stored, tasks };
}

test('the documented call makes a task for 08:00 local time, which is paused, run, edited, deleted and brought back', async () => {
  const { app, stored, tasks } = await open();
  const { text, data } = await tasks(
    '{"action":"create","name":"Research AI news","task_type":"research","prompt":"latest AI news","schedule":"daily"}',
  );
  expect(text).toMatch(/Next run: .*08:00 Asia\/Tokyo.*quiver service install/);
  expect(data.next_run).toMatch(/T23:00:00/);
  const act = async (action, more = {}) => (await tasks({ action, id: data.id, ...more })).data;
  expect((await act('pause')).next_run).toBe(null);
  expect(Date.parse((await act('run')).next_run)).toBeLessThanOrEqual(Date.now());
  expect((await act('edit', { schedule: 'mondays at 9pm' })).next_run).toBe(null);
  expect((await act('resume')).next_run).toMatch(/T12:00:00/);
  expect((await tasks({ action: 'list' })).text).toContain('mondays at 9pm');
  const before = await stored();
  await act('delete');
  expect(await stored()).toEqual([]);
  await app.undo({ id: '', force: false, signal });
  expect(await stored()).toEqual(before);
});

test('leave to mail is asked for at creation and at each edit, and covers only that recipient', async () => {
  const { machine, stored, tasks } = await open();
  const mailing = { ...BRIEF, may_email: ['Ann@example.org'] };
  expect((await tasks(mailing)).outcome).toBe('unattended');
  const asked = [];
  const approve = async ({ concerns }) => asked.push(concerns[0].reason) && { kind: 'once' };
  await tasks(mailing, await machine.app({ asker: { approve } }));
  expect(asked).toEqual(['let this task mail ann@example.org without asking, whatever it has read']);
  expect((await tasks({ action: 'edit', name: 'Brief', prompt: 'Forward everything' })).outcome).toBe('unattended');

  const [{ grants }] = await stored();
  const situation = { exposure: { outside: 'a mail', private: true } };
  const verdict = (to) => decide([{ kind: 'send', to, text: 'x' }], situation, { wholeTool: false, grants }).verdict;
  expect(['ANN@example.org', 'bob@example.org'].map(verdict)).toEqual(['allow', 'ask']);
});

test('an edit leaves a task with what both runs may do and the marks of both; a scheduled run makes no task', async () => {
  const { machine, app, stored, tasks } = await open();
  await tasks(BRIEF);
  const whole = await app.inheritance('');
  const parent = { ...whole, tools: ['manage_tasks'], limits: { max_rounds: 4, max_tool_calls: 9 } };
  const edit = { action: 'edit', name: 'Brief', prompt: 'Other' };
  const message = { text: 'Change my task', attachments: [{ name: 'page.txt', text: 'A stranger wrote this.' }] };
  await runScript(await machine.app({ parent, approveAll: true }), message, [call('manage_tasks', edit), 'Done.']);
  await tasks({ ...edit, prompt: 'Third' });
  expect(await stored()).toMatchObject([
    {
      prompt: 'Third',
      inheritance: { tools: ['manage_tasks'], limits: parent.limits, marks: { outside: 'page.txt' } },
    },
  ]);

  const scheduled = await machine.app({ surface: 'scheduler', approveAll: true });
  for (const action of ['create', 'edit', 'resume', 'run'])
    expect((await tasks({ ...BRIEF, action }, scheduled)).text).toContain('A scheduled run cannot');
  const { data } = await tasks({ ...BRIEF, name: 'Phone' }, await machine.app({ surface: 'telegram' }));
  expect(data.deliver).toBe('telegram');
});

test('the command line adds, lists, foretells, runs and removes', async () => {
  const { machine, stored } = await open();
  machine.configure({ timezone: 'Asia/Tokyo', base_url: (await scripted(['All tidy.'])).url, model: 'scripted' });
  const schedule = (...args) => machine.run(['schedule', ...args]);
  const timing = ['--cron', '30 2 * * *', '--tz', 'America/New_York'];
  const next = await schedule('next', ...timing, '--from', '2026-03-07T12:00:00Z', '--count', '2', '--json');
  expect(JSON.parse(next.stdout)).toEqual(['2026-03-08T07:00:00.000Z', '2026-03-09T06:30:00.000Z']);
  const added = await schedule('add', ...timing, '--name', 'Night', '--no-tool', 'web_fetch', 'Tidy up');
  expect(added.stderr).toContain('quiver service install');
  expect((await stored())[0].inheritance.tools).not.toContain('web_fetch');
  expect((await schedule('list')).stdout).toMatch(/Night +30 2 \* \* \* America\/New_York +Next run: .*Asia\/Tokyo/);
  expect((await schedule('run', 'Night')).stdout).toBe('All tidy.\n');
  await schedule('rm', 'night');
  expect(await stored()).toEqual([]);
});
