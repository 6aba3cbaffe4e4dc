import { expect, test } from 'vitest';
import { ollamaServer } from './support/ollama.ts';
import { openScripted } from './support/provider.ts';
import { scratch } from './support/quiver.ts';
import { extendEachOther } from './support/stand-in.ts';

test('an Ollama is asked by its own API though the address ends in /v1', async () => {
  const read = { thinking: 'Look.', tool_calls: [{ function: { name: 'read_file', arguments: { path: 'a' } } }] };
  const server = await ollamaServer([read, { content: 'Done.' }, { content: 'Again.' }]);
  const machine = scratch({ a: 'alpha' });
  const first = await machine.run(['run', ...server.flags, 'read a']);
  expect(first).toMatchObject({ stdout: 'Done.\n', stderr: expect.not.stringContaining('may have cut') });
  expect((await machine.run(['continue', 'thanks'])).stdout).toBe('Again.\n');
  expect(server.requests[2]).toMatchObject({ options: { num_ctx: 16_384 }, truncate: false });
  expect(server.requests[2].messages.slice(2, 4)).toMatchObject([
    read,
    { role: 'tool', tool_name: 'read_file', content: expect.stringContaining('alpha') },
  ]);
  expect(extendEachOther(server.requests)).toBe(true);
});

test.each([
  ['a smaller trained one', { trained: 8192 }, {}, 8192],
  ["the Modelfile's", { parameters: 'stop "x"\nnum_ctx    6000' }, {}, 6000],
  ['a larger one that is loaded', { loaded: [{ name: 'qwen:latest', context_length: 32_768 }] }, {}, 32_768],
  ['the configured one', { parameters: 'num_ctx 6000' }, { context_window: 20_000 }, 20_000],
])('the window is %s', async (_, options, choice, window) => {
  const server = await ollamaServer([{ content: 'Hi.' }], options);
  const { model, ask } = await openScripted(server, { model: 'qwen', ...choice });
  await ask({ maxOutput: 300 });
  expect([model.contextWindow, server.requests[0].options]).toEqual([window, { num_ctx: window, num_predict: 300 }]);
});

test('the user is told when Ollama read far less than it was sent', async () => {
  const server = await ollamaServer([{ content: 'What?', prompt_eval_count: 512 }]);
  const { stderr } = await scratch().run(['run', ...server.flags, 'many words '.repeat(900)]);
  expect(stderr).toMatch(/Ollama read 512 tokens of a prompt of about [\d,]+, so it may have cut/);
});

test('a model without tools goes on by the text protocol', async () => {
  const written = '```tool\n{"name": "read_file", "arguments": {"path": "a"}}\n```';
  const server = await ollamaServer([{ content: written }, { content: 'Done.' }], { tools: false });
  expect((await scratch({ a: 'alpha' }).run(['run', ...server.flags, 'read a'])).stdout).toBe('Done.\n');
  expect(server.requests[1].messages.at(-1).content).toContain('alpha');
});

test('doctor knows a model without its tag, and shows the API and the window', async () => {
  const server = await ollamaServer([]);
  expect((await scratch().run(['doctor', ...server.flags])).stdout).toMatch(
    /✓ Model +qwen at .* ollama API, with a window of 16,384/,
  );
});
