import { expect, test } from 'vitest';
import { anthropicServer } from './support/anthropic.ts';
import { call, scripted } from './support/model.ts';
import { jsonLines, scratch } from './support/quiver.ts';
import { extendEachOther } from './support/stand-in.ts';

const says = (text) => ({ type: 'text', text });
const thinks = (thinking) => ({ type: 'thinking', thinking, signature: `signed ${thinking}` });
const reads = (path) => ({ type: 'tool_use', name: 'read_file', input: { path } });
const REDACTED = { type: 'redacted_thinking', data: 'EmwKAhgB' };

function machineFor(server, settings = {}) {
  const machine = scratch({ a: 'alpha', b: 'beta' });
  machine.configure({ ...server.settings, ...settings });
  return machine;
}

test('thinking goes back exactly and in its place, also after a restart', async () => {
  const first = [thinks(' Both. \n'), REDACTED, says('Reading.'), reads('a'), thinks(''), reads('b')];
  const server = await anthropicServer([first, [says('Done.')], [says('Again.')]]);
  const machine = machineFor(server, { thinking: true });
  expect((await machine.run(['run', 'read a and b'])).stdout).toBe('Done.\n');
  expect((await machine.run(['continue', 'thanks'])).stdout).toBe('Again.\n');
  expect(server.refused).toEqual([]);
  expect(server.requests[2].thinking.type).toBe('adaptive');
  expect(server.requests[2].messages[1].content).toMatchObject(first);
  expect(extendEachOther(server.requests)).toBe(true);
});

test('the tools, the system prompt and the end are cached, and input counts every kind', async () => {
  const server = await anthropicServer([[reads('a')], [says('Done.')]]);
  const { stdout } = await machineFor(server).run(['run', '--json', 'read a']);
  for (const { tools, system, messages } of server.requests) {
    const ends = [tools, system, messages.at(-1).content].map((blocks) => blocks.at(-1).cache_control);
    expect(ends).toEqual(Array(3).fill({ type: 'ephemeral' }));
  }
  const { usage } = jsonLines(stdout).findLast(({ type }) => type === 'reply');
  expect(usage).toEqual({ input: 800, output: 20, cached: 700, cacheWrite: 95 });
});

test('thinking whose signature is refused is dropped once and for good, and later thinking is kept', async () => {
  const server = await anthropicServer([
    [thinks('old'), says('One.')],
    [thinks('new'), says('Two.')],
    [says('Three.')],
  ]);
  const machine = machineFor(server, { thinking: true });
  await machine.run(['run', 'hi']);
  server.signed.clear();
  expect((await machine.run(['continue', 'hi'])).stdout).toBe('Two.\n');
  expect((await machine.run(['continue', 'hi'])).stdout).toBe('Three.\n');
  expect(server.refused).toHaveLength(1);
  expect(
    server.requests[2].messages.flatMap(({ content }) => content).flatMap((block) => block.thinking ?? []),
  ).toEqual(['new']);
  expect(extendEachOther(server.requests.slice(1))).toBe(true);
});

test("it takes over in the middle of another model's task, and thinks from the next message on", async () => {
  const other = await scripted([{ ...call('read_file', { path: 'a' }), opening: [{ reasoning_content: 'Private.' }] }]);
  const server = await anthropicServer([[says('It says alpha.')], [says('Bye.')]], { adaptive: false });
  const machine = scratch({ a: 'alpha' });
  machine.configure({ endpoints: { claude: { ...server.settings, thinking: true }, other: { base_url: other.url } } });
  await machine.run(['run', '--model', 'other', 'read a']);
  expect((await machine.run(['continue', '--model', 'claude'])).stdout).toBe('It says alpha.\n');
  await machine.run(['continue', 'bye']);
  expect(server.refused).toEqual([]);
  expect(server.requests.map(({ thinking }) => thinking?.type)).toEqual([undefined, 'enabled']);
  expect(JSON.stringify(server.requests)).not.toContain('Private.');
});

test('a gateway that does not describe its model teaches its limits by errors, once', async () => {
  const server = await anthropicServer([[says('One.')], [says('Two.')]], {
    adaptive: false,
    maxTokens: 8192,
    describes: false,
  });
  const machine = machineFor(server, { thinking: true });
  await machine.run(['run', 'hi']);
  expect((await machine.run(['continue', 'hi'])).stdout).toBe('Two.\n');
  expect(server.refused).toHaveLength(2);
  expect(server.requests[1]).toMatchObject({ max_tokens: 8192, thinking: { type: 'enabled', budget_tokens: 4096 } });
});

test('an overload inside the stream is retried', async () => {
  const server = await anthropicServer([{ error: { type: 'overloaded_error', message: 'Overloaded' } }, [says('Hi.')]]);
  expect(await machineFor(server).run(['run', 'hi'])).toMatchObject({
    stdout: 'Hi.\n',
    stderr: expect.stringContaining('Overloaded. Retry 1 of 5'),
  });
});

test('setup finds the model, and doctor shows the API and the window', async () => {
  const server = await anthropicServer([]);
  const machine = scratch();
  await machine.run(['setup', '--base-url', `${server.url}/v1`], { env: { QUIVER_API_KEY: 'sk-ant' } });
  expect((await machine.run(['doctor'])).stdout).toMatch(
    /✓ Model +claude at .* anthropic API, with a window of 200,000/,
  );
});
