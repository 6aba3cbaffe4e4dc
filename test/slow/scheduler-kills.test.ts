import { expect, test } from 'vitest';
import { scripted } from '../support/model.ts';
import { scratch } from '../support/quiver.ts';
import { soon, startDaemon, storedTasks } from '../support/scheduler.ts';

const TASKS = 100;
const WAVES = 5;

test('with two schedulers, one of which is killed at seeded moments, 100 due tasks each start exactly once', async () => {
  let seed = 20_310_301;
  const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const endpoint = await scripted(() => 'Done.');
  const machine = scratch();
  machine.configure({ base_url: endpoint.url, model: 'scripted' });
  const tasks = await storedTasks(machine);
  const ids = Array.from({ length: TASKS }, (_, index) => `task${index}`);
  const survivor = await startDaemon(machine);

  for (let wave = 0; wave < WAVES; wave++) {
    const victim = await startDaemon(machine);
    const [dueAt, some] = [new Date().toISOString(), ids.filter((_, index) => index % WAVES === wave)];
    // The survivor is held back until the victim has claimed something, or it might get every task.
    await soon(async () => expect(await tasks.app.store.dueItems({ name: 'task' }, { by: new Date(), limit: 1 })).toEqual([]));
    for (const id of ids.filter((_, index) => index % WAVES < wave)) await tasks.until(id, ['done']);
    survivor.child.kill('SIGSTOP');
    for (const id of some) await tasks.add(id, dueAt);
    const due = async () => (await tasks.app.store.dueItems({ name: 'task' }, { by: new Date(), limit: TASKS })).length;
    while ((await due()) === some.length) await new Promise(setImmediate);
    survivor.child.kill('SIGCONT');
    // The first kill comes amid the claims, and each other after a seeded number of requests to the model.
    const moment = endpoint.requests.length + (wave && 1 + random(some.length / 2));
    while (endpoint.requests.length < moment) await new Promise(setImmediate);
    victim.child.kill('SIGKILL');
  }

  for (const id of ids) {
    const [{ sessionId }] = await tasks.until(id, ['done']);
    const events = await tasks.own.sessions.events(sessionId, { types: ['input', 'reply', 'end'] });
    expect(events.map(({ type }) => type)).toEqual(['input', 'reply', 'end']);
  }
  expect((await tasks.notices()).map(({ title }) => title).sort()).toEqual(ids.toSorted());
  expect(survivor.output.stderr).not.toContain('"error"');
});
