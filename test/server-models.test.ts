import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test, vi } from 'vitest';
import { withKey, withoutKey } from '../src/config/jsonc-edit.ts';
import { heldReply, scripted } from './support/model.ts';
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
    { name: 'default', hasKey: true, contextWindow: 4096 },
    { name: 'local', contextWindow: null },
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

test('once its endpoint is removed, no conversation goes to the default: queued, from the terminal, or in it', async () => {
  const machine = scratch();
  const reply = heldReply();
  const [home, cloud] = [await scripted(['Hello.', reply.step]), await scripted(() => 'From the cloud.')];
  machine.configure(
    `{"model": "cloud", "endpoints": {\n"cloud": {"base_url": "${cloud.url}"},\n"home": {"base_url": "${home.url}"},\n},}`,
  );
  await machine.run(['run', '--model', 'home/scripted', 'Private']);
  const owner = await (await serve(machine)).owner();
  const [{ id: session }] = (await owner.call('GET /api/sessions')).sessions;
  const chat = await owner.chat('Private', { model: 'home/scripted' });
  await reply.say('Hello.');
  await chat.post('messages', { text: 'Queued' });
  await owner.call('DELETE /api/endpoints/home');
  await reply.finish();
  expect((await chat.until(({ reason }) => reason === 'failed')).message).toContain('has been removed');
  await expect(answerOf(owner, { session })).rejects.toThrow('has been removed');
  expect((await machine.run(['continue', 'More'])).stderr).toContain('home, is no longer configured');
  expect(cloud.requests).toEqual([]);
  expect((await machine.run(['continue', '--model', 'cloud', 'More'])).stdout).toBe('From the cloud.\n');
});

test("an edit keeps what Settings does not show: an address's query, and a key that cannot be unsealed just now", async () => {
  const machine = scratch();
  const [first, second] = [await scripted([]), await scripted([])];
  machine.configure({
    base_url: first.url,
    api_key: 'sealed:v1:byanotherkey',
    endpoints: { work: { base_url: `${second.url}?api-version=1` } },
  });
  const owner = await (await serve(machine)).owner();
  await owner.call('POST /api/endpoints', { name: 'work', baseUrl: second.url, contextWindow: 4096 });
  await owner.call('PUT /api/default-model', { model: 'work/scripted' });
  expect(JSON.parse(machine.read(`${machine.data}/config.json`))).toEqual({
    model: 'work/scripted',
    endpoints: {
      default: { base_url: first.url, api_key: 'sealed:v1:byanotherkey' },
      work: { base_url: `${second.url}?api-version=1`, context_window: 4096 },
    },
  });
});

test('setting and removing keys keeps every comment and every other key, however the file is laid out', () => {
  const gap = fc.constantFrom('', ' ', '\n  ', '\r\n\t', ' // note, "a": 1\n  ', ' /* note, */ ');
  const file = fc
    .tuple(fc.subarray(['a', 'b', 'c']), fc.infiniteStream(gap), fc.boolean())
    .map(([keys, gaps, trailing]) => {
      const next = () => gaps.next().value;
      const members = keys.map((key) => `${next()}"${key}": 1${next()}`).join(',');
      return `{"in": {${members}${trailing && members ? ',' : ''}${next()}}${next()}}`;
    });
  const edits = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c', 'd'), fc.constantFrom(undefined, 2)), {
    maxLength: 5,
  });
  const property = fc.property(file, edits, (before, changes) => {
    const wanted = { ...parse(before, [], { allowTrailingComma: true }).in, ...Object.fromEntries(changes) };
    const after = changes.reduce(
      (text, [key, value]) => (value ? withKey(text, ['in', key], value) : withoutKey(text, ['in', key])),
      before,
    );
    const errors = [];
    expect([parse(after, errors, { allowTrailingComma: true }).in, errors]).toEqual([wanted, []]);
    expect(after.split('note').length).toBe(before.split('note').length);
  });
  fc.assert(property, { seed: 5, numRuns: 1000 });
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
