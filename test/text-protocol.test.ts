import { expect, test } from 'vitest';
import { ToolsRejected } from '../src/core/model.ts';
import { withTextProtocol } from '../src/models/text/protocol.ts';
import { withTextCalls } from '../src/models/text/recover.ts';

const READ = {
  name: 'read_file',
  description: 'Reads a file.',
  parameters: {
    type: 'object',
    properties: { path: { type: 'string', description: 'Where' }, as: { enum: ['text', 'hex'] } },
    required: ['path'],
  },
};
const BASH = { name: 'bash', description: 'Runs a command.', parameters: { type: 'object', properties: {} } };
const CALL = { name: 'read_file', arguments: { path: 'a\n```\n.md' } };
const HISTORY = [
  { role: 'user', text: 'Read both.', offered: [READ] },
  { role: 'assistant', text: 'Reading.', calls: ['1', '2'].map((id) => ({ id, ...CALL })) },
  { role: 'tool', callId: '1', name: 'read_file', text: 'one' },
  { role: 'tool', callId: '2', name: 'read_file', text: 'two', offered: [BASH] },
  { role: 'user', text: 'Be quick.' },
  { role: 'assistant', text: 'Done.', calls: [] },
  { role: 'user', text: 'Thanks.' },
];

function memoryOf(value = undefined) {
  return {
    get: async () => value,
    async set(next) {
      value = next;
    },
  };
}

/** A model whose server takes no tools. */
function toolless(text = 'Hello.') {
  const requests = [];
  return {
    name: 'tiny',
    contextWindow: 4096,
    requests,
    async generate(request) {
      requests.push(request);
      if (request.tools.length > 0) throw new ToolsRejected('No tools');
      return { text, reasoning: '', calls: [], cutOff: false };
    },
  };
}

async function ask(model, messages = HISTORY.slice(0, 1)) {
  const deltas = [];
  const tools = messages.flatMap(({ offered }) => offered ?? []);
  const request = {
    system: 'Be brief.',
    tools,
    messages,
    permitted: (name) => tools.find((tool) => tool.name === name),
  };
  return { ...(await model.generate(request, { onDelta: (delta) => deltas.push(delta) })), deltas };
}

async function sent(messages) {
  const inner = toolless();
  await ask(withTextProtocol(inner, { mode: 'text', memory: memoryOf() }), messages);
  return inner.requests[0];
}

test('a server that rejects tools is asked in text from then on, and the user is told once', async () => {
  const [inner, memory] = [toolless(), memoryOf()];
  const model = withTextProtocol(inner, { mode: 'auto', memory });
  expect((await ask(model)).deltas).toEqual([{ kind: 'notice', text: expect.stringContaining('tiny') }]);
  expect((await ask(model)).deltas).toEqual([]);
  expect((await ask(withTextProtocol(inner, { mode: 'auto', memory }))).deltas).toEqual([]);
  expect(inner.requests.map(({ tools }) => tools.length)).toEqual([1, 0, 0, 0]);
});

test('text is not remembered until a request in it has succeeded', async () => {
  const [inner, memory] = [toolless(), memoryOf()];
  const { generate } = inner;
  inner.generate = (request) => (request.tools.length > 0 ? generate(request) : Promise.reject(new Error('Down')));
  const model = withTextProtocol(inner, { mode: 'auto', memory });
  await expect(ask(model)).rejects.toThrow('Down');
  expect(await memory.get()).toBeUndefined();
  inner.generate = generate;
  expect((await ask(model)).deltas).toEqual([]);
  expect(await memory.get()).toBe(true);
});

test('native mode never switches', async () => {
  await expect(ask(withTextProtocol(toolless(), { mode: 'native', memory: memoryOf(true) }))).rejects.toThrow(
    ToolsRejected,
  );
});

test('turns alternate in plain text, with each tool described where it was offered', async () => {
  const { system, messages } = await sent(HISTORY);
  expect(system).toContain('- read_file: Reads a file. Arguments: {path: string (Where), as?: "text"|"hex"}');
  expect(system).not.toContain('bash');
  expect(messages.map(({ role }) => role)).toEqual([
    'user',
    'assistant',
    'user',
    'assistant',
    'user',
    'assistant',
    'user',
  ]);
  expect(messages.flatMap(({ calls }) => calls ?? [])).toEqual([]);
  expect(messages[2].text).toMatch(/one.*two.*- bash: Runs a command/s);
  expect(messages[4].text).toMatch(/Be quick\.$/);
});

test('each request extends the one before', async () => {
  const [third, ...others] = await Promise.all([7, 1, 4, 5].map((length) => sent(HISTORY.slice(0, length))));
  for (const earlier of others) {
    expect({ ...third, messages: third.messages.slice(0, earlier.messages.length) }).toEqual(earlier);
  }
});

test('the fence is taught with the first tool, however late that comes', async () => {
  const { system, messages } = await sent([{ role: 'user', text: 'Hi.' }, HISTORY[5], HISTORY[0]]);
  expect(system).toBe('Be brief.');
  expect(messages[2].text).toMatch(/^Read both\..*```tool.*- read_file/s);
});

test('a model that copies a replayed turn makes the same calls', async () => {
  const { messages } = await sent(HISTORY);
  const copier = withTextProtocol(toolless(messages[1].text), { mode: 'text', memory: memoryOf() });
  expect(await ask(withTextCalls(copier, memoryOf()))).toMatchObject({
    text: 'Reading.',
    calls: [CALL, CALL],
  });
});

test('the wrapped model keeps its name and its live window', () => {
  const inner = toolless();
  const model = withTextCalls(withTextProtocol(inner, { mode: 'auto', memory: memoryOf() }), memoryOf());
  inner.contextWindow = 2048;
  expect([model.name, model.contextWindow]).toEqual(['tiny', 2048]);
});
