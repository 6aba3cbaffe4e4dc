import fc from 'fast-check';
import { expect, test } from 'vitest';
import { repairJson } from '../src/agent/repair-json.ts';
import { requestBody } from '../src/models/openai/request.ts';
import { HOSTED_SERVICES } from '../src/models/services.ts';
import { call, delta, scripted, sse } from './support/model.ts';
import { scratch } from './support/quiver.ts';
import { inTerminal } from './support/terminal.ts';

test('a run chooses among named endpoints, each with its own key', async () => {
  const machine = scratch();
  const [home, work] = [
    await scripted(() => 'home', { key: 'home-key' }),
    await scripted(() => 'work', { key: 'work-key' }),
  ];
  machine.configure({
    model: 'home',
    endpoints: {
      home: { base_url: home.url, model: 'small', api_key: 'home-key' },
      work: { base_url: work.url, api_key_env: 'WORK_KEY' },
    },
  });
  const env = { WORK_KEY: 'work-key' };
  expect((await machine.run(['run', 'hi'])).stdout).toBe('home\n');
  expect((await machine.run(['continue', '--model', 'work/maker/big', 'hi'], { env })).stdout).toBe('work\n');
  expect((await machine.run(['continue', 'hi'], { env })).stdout).toBe('work\n');
  expect([home, work].map(({ requests }) => requests.map(({ model }) => model))).toEqual([
    ['small'],
    ['maker/big', 'maker/big'],
  ]);
  expect(work.requests[0].messages.map(({ content }) => content)).toContain('home');
});

test('/model switches in the middle of a conversation, and a wrong name changes nothing', async () => {
  const machine = scratch();
  const [first, second] = [await scripted(() => 'first'), await scripted(() => 'second')];
  machine.configure({ base_url: first.url, model: 'a', endpoints: { other: { base_url: second.url, model: 'c' } } });
  const input = ['1', '/model b', '2', '/model other', '3', '/model d', '4', '/model ./no.gguf', '5'].join('\n');
  expect((await machine.run(['repl'], { input })).stdout).toBe('first\nfirst\nsecond\nsecond\nsecond\n');
  expect([...first.requests, ...second.requests].map(({ model }) => model)).toEqual(['a', 'b', 'c', 'd', 'd']);
  expect(second.requests[2].messages).toHaveLength(10);
});

test('a broken endpoint is named with its line', async () => {
  const machine = scratch();
  machine.configure('{"endpoints": {\n"a": {"base_url": "http://a.invalid",\n"apikey": "x"}}}');
  expect((await machine.run(['run', 'hi'])).stderr).toContain('line 3: unknown key "endpoints.a.apikey"');
});

test('tokens, cached tokens and cost are given for the run and the session', async () => {
  const machine = scratch();
  const usage = {
    prompt_tokens: 1_000_000,
    completion_tokens: 10_000,
    prompt_tokens_details: { cached_tokens: 800_000 },
  };
  const model = await scripted(
    (_, response) => void response.writeHead(200).end(delta({ content: 'ok' }, 'stop') + sse({ usage })),
  );
  machine.configure({ prices: { scripted: { input: 2, cached: 0.5, output: 10 } } });
  expect((await machine.run(['run', ...model.flags, 'hi'])).stderr).toContain(
    '1,000,000 tokens in (800,000 cached), 10,000 out, cost 0.90 ·',
  );
  expect((await machine.run(['continue', 'hi'])).stderr).toMatch(
    /cost 0\.90 · .*in all 2,000,000 tokens in \(1,600,000 cached\), 20,000 out, cost 1\.80/,
  );
  expect((await machine.run(['session', 'show'])).stdout).toContain('cost 1.80');
});

test('reasoning stays out of the answer, and is shown on request', async () => {
  const machine = scratch();
  const body = delta({ reasoning_content: 'Let me\nthink.' }) + delta({ content: 'Yes.' }, 'stop');
  const model = await scripted((_, response) => void response.writeHead(200).end(body));
  expect(await machine.run(['run', ...model.flags, 'hi'])).toMatchObject({
    stdout: 'Yes.\n',
    stderr: expect.not.stringContaining('think'),
  });
  expect(await machine.run(['run', '--show-reasoning', ...model.flags, 'hi'])).toMatchObject({
    stdout: 'Yes.\n',
    stderr: expect.stringContaining('│ Let me\n│ think.\n'),
  });
});

test('text from before a retry is taken off the screen', async (context) => {
  const points = Array.from({ length: 12 }, (_, n) => `Point ${n}.`).join('\n\n');
  const breakOff = async (_, response) => {
    response.writeHead(200).write(delta({ content: points }));
    await terminal.sees('Point 11.');
    response.destroy();
  };
  const model = await scripted([breakOff, points]);
  const terminal = inTerminal(context, scratch(), ['run', ...model.flags, 'go']);
  await terminal.sees('exit code 0');
  expect(terminal.screen().match(/Point 0\./g)).toHaveLength(1);
});

test.each([
  [`{'path': 'a', 'content': 'it\\'s "so"',}`, `it's "so"`],
  ['{path: "a", content: "two\nlines"}', 'two\nlines'],
  ['{"path": "a", "content": "\\d+ True, ]"}', '\\d+ True, ]'],
  ['```json\n{"path": "a", "content": "x"}\n```', 'x'],
  ['{"arguments": {"path": "a", "content": "x"}}', 'x'],
])('arguments are repaired where nothing is lost (%#)', async (args, content) => {
  const machine = scratch();
  expect((await machine.call('write_file', args)).ok).toBe(true);
  expect(machine.read('a')).toBe(content);
});

test.each([
  '{"path": "a", "content": "say "hi" now"}',
  '{"path": "a", "content": }',
  '{"path": "a", "content": "x"} {"path": "b"}',
  '{"path": "a", "content": x y}',
])('arguments that would need a guess do not run (%#)', async (args) => {
  expect((await scratch().call('write_file', args)).text).toContain('not a valid JSON object');
});

test('no start of a call is ever repaired into a whole one', () => {
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue(), { noNullPrototype: true }), fc.nat(), (value, at) => {
      const json = JSON.stringify(value);
      expect(repairJson(json)).toEqual(JSON.parse(json));
      expect(repairJson(json.slice(0, at % json.length))).toBeUndefined();
    }),
    { seed: 13, numRuns: 1000 },
  );
});

test('an empty optional argument is dropped, and a choice may be spelt loosely', async () => {
  const model = await scripted([
    call('plan', { steps: ['One'], status: '' }),
    call('plan', { steps: [], step: 1, status: 'In Progress' }),
    'Ready?',
  ]);
  await scratch().run(['run', ...model.flags, 'go']);
  expect(model.results()[1]).toContain('One (in progress)');
});

test("Kimi's past calls carry their names in their ids", async () => {
  const model = await scripted([call('ls'), 'ok']);
  await scratch().run(['run', '--base-url', model.url, '--model', 'moonshotai/Kimi-K2-Instruct', 'go']);
  expect(model.requests[1].messages.slice(2)).toMatchObject([
    { tool_calls: [{ id: 'functions.ls:0' }] },
    { tool_call_id: 'functions.ls:0' },
  ]);
});

test('a conversation stays with its own server, however it is taken up again', async () => {
  const machine = scratch();
  const [hosted, local] = [await scripted(() => 'hosted'), await scripted(() => 'local')];
  machine.configure({
    model: 'hosted',
    endpoints: { hosted: { base_url: hosted.url, model: 'big' }, local: { base_url: local.url, model: 'a' } },
  });
  await machine.run(['run', 'private'], { env: { QUIVER_MODEL: 'local' } });
  await machine.run(['continue', 'more']);
  await machine.run(['continue', '--model', 'b', 'more']);
  await machine.run(['repl'], { input: '/resume\nmore\n' });
  await machine.run(['run', '--base-url', local.url, '--model', 'c', 'private']);
  await machine.run(['continue', '--model', 'd', 'more']);
  expect([hosted, local].map(({ requests }) => requests.map(({ model }) => model).join(''))).toEqual(['', 'aabbcd']);
});

test.each([
  ['OpenAI', { reasoning_effort: 'medium' }, { reasoning_effort: 'none' }],
  ['Mistral', { reasoning_effort: 'high' }, { reasoning_effort: 'none' }],
  ['OpenRouter', { reasoning: { enabled: true } }, { reasoning: { enabled: false } }],
  ['DeepSeek', { thinking: { type: 'enabled' } }, { thinking: { type: 'disabled' } }],
])('%s is sent the thinking switch that it documents', (service, on, off) => {
  const { quirks } = HOSTED_SERVICES.find(({ name }) => name === service);
  const body = (thinking) => requestBody({ system: '', tools: [], messages: [] }, { model: 'm', thinking, quirks });
  expect([body(true), body(false)]).toMatchObject([on, off]);
});
