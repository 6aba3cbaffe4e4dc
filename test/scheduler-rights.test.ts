import { expect, test } from 'vitest';
import { runsOf } from '../src/tools/tasks/history.ts';
import { editTask } from '../src/tools/tasks/manage.ts';
import { addAccount } from './support/account.ts';
import { call, scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';
import { site } from './support/site.ts';
import { startSmtp } from './support/smtp.ts';

async function setUp(replies) {
  const machine = scratch();
  machine.configure({ base_url: (await scripted(replies)).url, model: 'scripted' });
  const schedule = (...args) => machine.run(['schedule', ...args]);
  const add = async (...args) => JSON.parse((await schedule('add', '--when', 'daily', '--json', ...args)).stdout).id;
  return { machine, schedule, add };
}

test('a task may ask for a private address that its owner typed, but not once a model has rewritten the prompt', async () => {
  const url = `${(await site()).url}/status`;
  const { machine, schedule, add } = await setUp(({ messages }) =>
    messages.at(-1).role === 'tool' ? 'Done.' : call('web_fetch', { url }),
  );
  const id = await add(`Check ${url}`);
  const app = await machine.app();
  async function outcome() {
    expect((await schedule('run', id)).stdout).toBe('Done.\n');
    const [{ id: session }] = await runsOf(app.data, id);
    const events = await app.sessions.events(session, { types: ['question', 'call_finished'] });
    return events[0].type === 'question' ? 'asks' : events[0].text;
  }
  expect(await outcome()).toBe('asks');
  const edit = { name: 'manage_tasks', arguments: { action: 'edit', id, prompt: `Look at ${url}` } };
  await app.call(edit, { signal: new AbortController().signal });
  expect(await outcome()).toContain('is a private address');
  expect((await editTask(app.data, id, { name: 'Disks' })).after.state.typed).toBe(false);
  expect((await editTask(app.data, id, { prompt: `Read ${url}` })).after.state.typed).toBe(true);
});

test('a task that may mail its owner does so unasked, and asks about anybody else', async () => {
  const mail = (subject, more) => call('send_email', { to: 'me@example.org', subject, body: subject, ...more });
  const { machine, schedule, add } = await setUp([
    mail('Brief'),
    mail('Elsewhere', { to: 'bob@example.org' }),
    mail('Copied', { cc: 'bob@example.org' }),
    'Done.',
  ]);
  const smtp = await startSmtp();
  await addAccount(machine, { smtp: smtp.port });
  const id = await add('--may-email', 'me', 'Mail me a brief');
  expect((await schedule('run', id)).stdout).toBe('Done.\n');
  expect(smtp.received.map(({ to, mail }) => [to, mail.subject])).toEqual([[['me@example.org'], 'Brief']]);

  const { store, data } = await machine.app();
  const [{ id: session }] = await runsOf(data, id);
  const questions = await store.of('owner').sessions.events(session, { types: ['question'] });
  expect(questions.map(({ question }) => question.concerns.map(({ grant }) => grant.target))).toEqual([
    ['bob@example.org'],
    ['bob@example.org'],
  ]);
});
