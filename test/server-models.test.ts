import { expect, test, vi } from 'vitest';
import { scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';
import { serve } from './support/server.ts';

const answerOf = async (client, options = {}) =>
  (await client.call('POST /api/runs', { text: 'Hi', ...options })).answer;

test('choosing another default keeps the first server and its key, and moves no session to it', async () => {
  const machine = scratch();
  const [first, second] = [
    await scripted(() => 'First.', { key: 'first-key' }),
    await scripted(() => 'Second.', { models: ['a/b', 'c'] }),
  ];
  machine.configure(
    `{\n  // Mine\n  "max_rounds": 9,\n  "base_url": "${first.url}", "api_key": "first-key", "context_window": 4096\n}`,
  );
  const owner = await (await serve(machine)).owner();
  expect((await owner.call('GET /api/models')).default).toBe('default/scripted');
  const { session } = await owner.call('POST /api/runs', { text: 'Hi' });

  expect((await owner.call('POST /api/endpoints', { baseUrl: second.url })).models.map(({ id }) => id)).toEqual([
    'local/a/b',
    'local/c',
  ]);
  await owner.call('PUT /api/default-model', { model: 'local/a/b' });
  expect([await answerOf(owner), await answerOf(owner, { session })]).toEqual(['Second.', 'First.']);
  expect([second.requests[0].model, second.headers[0].authorization]).toEqual(['a/b', undefined]);
  expect(await owner.call('GET /api/endpoints')).toMatchObject([
    { name: 'local', contextWindow: null },
    { name: 'default', hasKey: true, contextWindow: 4096 },
  ]);
  expect(machine.read(`${machine.data}/config.json`)).toMatch(/\/\/ Mine\n {2}"max_rounds": 9/);
  expect((await machine.run(['run', 'Hi'])).stdout).toBe('Second.\n');

  await owner.call('DELETE /api/endpoints/default');
  await expect(answerOf(owner, { session })).rejects.toThrow('has been removed');
  await owner.call('DELETE /api/endpoints/local');
  expect((await owner.call('GET /api/me')).hasModel).toBe(false);
  await expect(answerOf(owner)).rejects.toThrow('No model has been chosen');
});

test('a saved key stays with its server, and what does not answer is not saved', async () => {
  const machine = scratch();
  const [first, second] = [await scripted([], { key: 'first-key' }), await scripted([], { key: 'first-key' })];
  const owner = await (await serve(machine)).owner();
  await owner.call('POST /api/endpoints', { name: 'work', baseUrl: first.url, apiKey: 'first-key' });
  await owner.call('POST /api/endpoints', { name: 'work', baseUrl: first.url, contextWindow: 32_000 });
  await expect(owner.call('POST /api/endpoints', { name: 'work', baseUrl: second.url })).rejects.toThrow(/key/i);
  expect(await owner.call('GET /api/endpoints')).toEqual([
    { name: 'work', baseUrl: first.url, hasKey: true, contextWindow: 32_000, locked: null },
  ]);
  await first.close();
  expect(await owner.call('GET /api/models')).toMatchObject({
    models: [],
    problems: [{ endpoint: 'work', message: expect.stringMatching(/Cannot reach.*Start that server/) }],
  });
});

test('a default that a flag sets is locked, with the reason', async () => {
  const endpoint = await scripted(() => 'Hello.');
  const owner = await (await serve(scratch(), { args: endpoint.flags })).owner();
  expect((await owner.call('GET /api/endpoints'))[0].locked).toMatch(/started with --model/);
  await expect(owner.call('PUT /api/default-model', { model: 'default/other' })).rejects.toThrow(
    'started with --model',
  );
  await expect(owner.call('DELETE /api/endpoints/default')).rejects.toThrow('409');
  expect(await answerOf(owner)).toBe('Hello.');
});

test('a built-in model that does not load says why, and does not become the default', async () => {
  const machine = scratch({ 'broken.gguf': 'not a model' });
  const owner = await (await serve(machine)).owner();
  expect(await owner.call('PUT /api/default-model', { model: machine.path('broken.gguf') })).toMatchObject({
    state: 'working',
  });
  const failure = { state: 'failed', label: expect.stringMatching(/^(?!.*quiver setup).*broken\.gguf/) };
  await vi.waitFor(
    async () => expect(await owner.call('GET /api/default-model/preparation')).toMatchObject(failure),
    20_000,
  );
  expect((await owner.call('GET /api/me')).hasModel).toBe(false);
});
