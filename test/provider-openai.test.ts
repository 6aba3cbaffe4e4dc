import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ToolsRejected } from '../src/core/model.ts';
import { call, delta, scripted, sse } from './support/model.ts';
import { factsInMap, openScripted } from './support/provider.ts';
import { scratch } from './support/quiver.ts';
import { refusal } from './support/scripted-endpoint.js';
import { extendEachOther } from './support/stand-in.ts';

const READ = call('read_file', { path: 'a' });
const tool = (name, parameters = { type: 'object' }) => ({ name, description: 'A tool.', parameters });
const replies = ({ messages }) => messages.filter(({ role }) => role === 'assistant');
const callers = (body) => replies(body).filter(({ tool_calls }) => tool_calls);
const switches = ({ requests }) => requests.map((body) => body.chat_template_kwargs?.enable_thinking);

/** Plays `steps` to the requests in which `breachOf` finds nothing, and refuses the others with what it finds. */
async function strict(breachOf, steps, status = 400) {
  const accepted = [];
  const server = await scripted((body, response) => {
    const message = breachOf(body);
    return message ? refusal(status, { error: { message } })(body, response) : steps[accepted.push(body) - 1];
  });
  return { ...server, accepted };
}

describe('what a provider needs back', () => {
  const SIGNATURE = { google: { thought_signature: 'c2ln' } };
  const piece = (fields) => ({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
  const encrypted = { type: 'reasoning.encrypted', index: 1, data: 'xyz' };
  const thought = { type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] };

  test.each([
    [
      'DeepSeek',
      { opening: [{ reasoning_content: 'H' }, { reasoning_content: 'm.' }] },
      () => ({ reasoning_content: 'Hm.' }),
    ],
    ['Groq', { opening: [{ reasoning: 'Hm.' }] }, () => ({ reasoning: 'Hm.' })],
    ['Mistral', { opening: [{ content: [thought] }] }, () => ({ content: [thought] })],
    [
      'Gemini',
      { calls: [{ ...READ.calls[0], extra_content: SIGNATURE }] },
      (made) => ({ tool_calls: [{ ...made, extra_content: SIGNATURE }] }),
    ],
    [
      'OpenRouter',
      {
        opening: [
          piece({ text: 'H' }),
          piece({ text: 'm.' }),
          piece({ signature: 's' }),
          { reasoning_details: [{ ...encrypted, id: 'call_0' }] },
        ],
      },
      ({ id }) => ({
        reasoning_details: [...piece({ text: 'Hm.', signature: 's' }).reasoning_details, { ...encrypted, id }],
      }),
    ],
  ])('goes back to %s after a restart, and to no other', async (_, step, needed) => {
    const server = await scripted([{ ...READ, ...step }, 'Done.', 'Again.']);
    const other = await scripted(['Mine.']);
    const machine = scratch({ a: 'alpha' });
    await machine.run(['run', ...server.flags, 'read a']);
    await machine.run(['continue', 'thanks']);
    await machine.run(['continue', ...other.flags, 'thanks']);
    const [plain] = callers(other.requests[0]);
    const made = { id: expect.stringMatching(/^[a-z0-9]{9}$/), type: 'function', function: expect.anything() };
    expect(plain).toEqual({ role: 'assistant', content: '', tool_calls: [made] });
    expect(callers(server.requests[2])).toEqual([{ ...plain, ...needed(plain.tool_calls[0]) }]);
    expect(extendEachOther(server.requests)).toBe(true);
  });
});

describe('a refusal of the form', () => {
  const ids = ['aaaaaaaa1', 'aaaaaaaa2'];
  const REQUEST = {
    maxOutput: 9000,
    tools: [tool('look', { type: 'object', additionalProperties: false })],
    messages: [
      { role: 'user', text: 'Look twice.' },
      { role: 'assistant', text: '', calls: ids.map((id) => ({ id, name: 'look', arguments: {} })) },
      ...ids.map((callId) => ({ role: 'tool', callId, name: 'look', text: 'Seen.' })),
      { role: 'user', text: 'Stop.' },
    ],
  };
  const roles = ({ messages }) => messages.map(({ role }) => role).join(' ');

  test.each([
    ['Unrecognized request argument supplied: stream_options', 400, (body) => body.stream_options],
    [
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      400,
      (body) => !body.max_completion_tokens,
    ],
    [
      'max_tokens is too large: 9000. This model supports at most 4096 completion tokens',
      400,
      (body) => body.max_tokens !== 4096,
    ],
    ["property 'chat_template_kwargs' is unsupported", 400, (body) => body.chat_template_kwargs],
    [
      'The `reasoning_content` in the thinking mode must be passed back to the API.',
      400,
      (body) => !('reasoning_content' in callers(body)[0]),
    ],
    [
      'Function call is missing a thought_signature in functionCall parts.',
      400,
      (body) => !callers(body)[0].tool_calls[0].extra_content,
    ],
    [
      'Unknown name "additionalProperties" at \'tools[0].function_declarations[0]\'',
      400,
      (body) => 'additionalProperties' in body.tools[0].function.parameters,
    ],
    [
      "Unexpected role 'user' after role 'tool'",
      400,
      (body) => !roles(body).endsWith('tool assistant user') || !replies(body).at(-1).content,
    ],
    [
      'This model only supports single tool-calls at once!',
      500,
      (body) => !roles(body).includes('assistant tool assistant tool'),
    ],
    ['System role not supported', 500, ({ messages }) => !/^Be brief.\s+Look twice.$/.test(messages[0].content)],
  ])('is learnt from and remembered: %s', async (message, status, breaches) => {
    const server = await strict((body) => breaches(body) && message, ['One.', 'Two.'], status);
    const choice = { facts: factsInMap(), thinking: false };
    expect((await (await openScripted(server, choice)).ask(REQUEST)).text).toBe('One.');
    expect((await (await openScripted(server, choice)).ask(REQUEST)).text).toBe('Two.');
    expect(server.requests).toHaveLength(3);
    expect(server.accepted[1]).toEqual(server.accepted[0]);
  });

  test.each([
    [500, 'model qwen3-30b-thinking is still loading'],
    [500, 'The reasoning worker crashed'],
    [200, 'Model Qwen3-30B-Thinking:latest is unavailable.'],
  ])('is not read into passing trouble: %s %s', async (status, error) => {
    const server = await scripted([refusal(status, { error }, { 'retry-after': '0' }), 'One.', 'Two.']);
    const { ask } = await openScripted(server, { model: 'qwen/qwen3-30b-thinking', thinking: false });
    expect([(await ask()).text, (await ask()).text]).toEqual(['One.', 'Two.']);
    expect(switches(server)).toEqual([false, false, false]);
  });

  test('holds in the next process', async () => {
    const breachOf = (body) =>
      replies(body).some((reply) => reply.reasoning_content) && "property 'reasoning_content' is unsupported";
    const server = await strict(breachOf, [{ ...READ, opening: [{ reasoning_content: 'Hm.' }] }, 'Done.', 'Again.']);
    const machine = scratch({ a: 'alpha' });
    await machine.run(['run', ...server.flags, 'read a']);
    expect((await machine.run(['continue', 'thanks'])).stdout).toBe('Again.\n');
    expect(server.requests).toHaveLength(4);
    expect(extendEachOther(server.accepted)).toBe(true);
  });

  test.each([
    'tools param requires --jinja flag',
    '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
    'No endpoints found that support tool use.',
    '`tool calling` is not supported with this model',
    'Function calling is not enabled for models/gemma-3-27b-it',
    'Unrecognized request argument supplied: tools',
    'Conversation roles must alternate user/assistant/user/assistant/...',
  ])('means that there are no native calls: %s', async (error) => {
    const { ask } = await openScripted(await scripted(refusal(400, { error })), { tool_calls: 'native' });
    await expect(ask(REQUEST)).rejects.toBeInstanceOf(ToolsRejected);
  });
});

describe.each([true, undefined])('with thinking set to %s, a request with a cap on output', (thinking) => {
  test('turns thinking off for itself alone', async () => {
    const server = await scripted(['Notes.', 'Hi.']);
    const { ask } = await openScripted(server, { thinking });
    await ask({ maxOutput: 500 });
    await ask();
    expect(switches(server)).toEqual([false, thinking]);
  });

  test.each([
    [400, 'Reasoning is mandatory for this endpoint and cannot be disabled.'],
    [422, 'Extra inputs are not permitted'],
    [500, 'Internal error'],
  ])('gets past a refusal of that, and learns nothing: %s %s', async (status, message) => {
    const breachOf = (body) => body.chat_template_kwargs?.enable_thinking === false && message;
    const server = await strict(breachOf, ['Notes.', 'Hi.'], status);
    const { ask } = await openScripted(server, { thinking });
    expect([(await ask({ maxOutput: 500 })).text, (await ask()).text]).toEqual(['Notes.', 'Hi.']);
    expect(switches(server)).toEqual([false, thinking, thinking]);
  });
});

test.each([
  ['has keep-alives', (text, to) => to.end(`data: ping\n\n${text}data: ping\n\n`)],
  ['is reset after its last chunk', (text, to) => to.write(text, () => to.destroy())],
  ['is left open after its last chunk', (text, to) => to.write(text)],
])('a stream that %s gives its reply, with the counts', async (_, send) => {
  const text = delta({ content: 'Hi.' }, 'stop') + sse({ choices: [], usage: { prompt_tokens: 7 } });
  const server = await scripted((_, response) => void send(text, response.writeHead(200)));
  expect(await (await openScripted(server)).ask()).toMatchObject({ text: 'Hi.', usage: { input: 7 } });
  expect(server.requests).toHaveLength(1);
});

test('names that providers refuse are replaced, stay distinct, and are mapped back', async () => {
  const names = ['files.read', 'files/read', `${'x'.repeat(70)}a`, `${'x'.repeat(70)}b`, '3d', 'files_read'];
  const server = await scripted(({ tools }) => ({
    calls: tools.map((spec) => ({ name: spec.function.name, arguments: {} })),
  }));
  const { calls } = await (await openScripted(server)).ask({ tools: names.map((name) => tool(name)) });
  expect(server.offered()).toEqual(names.map(() => expect.stringMatching(/^[a-zA-Z_][\w-]{0,63}$/)));
  expect(calls.map(({ name }) => name)).toEqual(names);
});

test('schemas lose what trips servers, and keep arguments that are named like keywords', async () => {
  const server = await scripted(['Hi.']);
  const parameters = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    $defs: { node: { type: 'object', properties: { next: { $ref: '#/$defs/node' } } } },
    properties: {
      pattern: { type: 'string', pattern: '\\d+', maxLength: 99_999, properties: {} },
      list: { type: 'array' },
      mode: { oneOf: [{ const: 'a' }, { type: 'null' }] },
      tree: { $ref: '#/$defs/node', description: 'A tree.' },
    },
    required: ['pattern', 'gone'],
  };
  await (await openScripted(server)).ask({ tools: [tool('t', parameters)] });
  expect(server.requests[0].tools[0].function.parameters).toEqual({
    type: 'object',
    properties: {
      pattern: { type: 'string' },
      list: { type: 'array', items: {} },
      mode: { anyOf: [{ enum: ['a'] }, { type: 'null' }] },
      tree: { type: 'object', description: 'A tree.', properties: { next: { type: 'object' } } },
    },
    required: ['pattern'],
  });
});

const COUNTS = { prompt_tokens: 100, completion_tokens: 10 };
test.each([
  ['OpenAI', { usage: { ...COUNTS, prompt_tokens_details: { cached_tokens: 80 } } }],
  ['DeepSeek', { usage: { ...COUNTS, prompt_cache_hit_tokens: 80 } }],
  ['Groq', { x_groq: { usage: { ...COUNTS, prompt_tokens_details: { cached_tokens: 80 } } } }],
  ['llama.cpp', { usage: COUNTS, timings: { cache_n: 80, prompt_n: 20 } }],
  ['llama.cpp without usage', { timings: { cache_n: 80, prompt_n: 20, predicted_n: 10 } }],
])('cached tokens are read from %s', async (_, closing) => {
  const { ask } = await openScripted(await scripted([{ text: 'Hi.', closing }]));
  expect((await ask()).usage).toEqual({ input: 100, output: 10, cached: 80 });
});

test('arguments that are empty or encoded twice run, and are replayed as an object', async () => {
  const calls = [
    { name: 'list_files', arguments: '' },
    { name: 'read_file', arguments: JSON.stringify('{"path":"a"}') },
  ];
  const server = await scripted([
    { calls, finish: 'stop' },
    { text: 'Done.', finish: 'tool_calls' },
  ]);
  expect((await scratch({ a: 'alpha' }).run(['run', ...server.flags, 'read a'])).stdout).toBe('Done.\n');
  expect(callers(server.requests[1])[0].tool_calls.map((made) => made.function.arguments)).toEqual([
    '{}',
    '{"path":"a"}',
  ]);
});

test('calls come out the same however a server numbers, names and cuts them', async () => {
  const made = fc.record({
    name: fc.constantFrom('read', 'write'),
    input: fc.dictionary(fc.string(), fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant('}'), fc.constant({}))),
    size: fc.integer({ min: 1, max: 12 }),
  });
  const habits = fc.record({
    index: fc.constantFrom('counted', 'from one', 'zero', 'absent'),
    id: fc.constantFrom('first', 'every', 'absent'),
    name: fc.constantFrom('first', 'every', 'late'),
    blank: fc.constantFrom('', null, undefined),
  });
  let stream = '';
  const { ask } = await openScripted(await scripted((_, response) => void response.writeHead(200).end(stream)));
  const property = fc.asyncProperty(fc.array(made, { minLength: 1, maxLength: 4 }), habits, async (calls, habit) => {
    // With neither an index, an id nor a name, nothing marks the start of a call.
    fc.pre(habit.name !== 'late' || habit.id !== 'absent' || ['counted', 'from one'].includes(habit.index));
    const chunks = calls.flatMap(({ name, input, size }, at) => {
      const pieces = JSON.stringify(input).match(new RegExp(`.{1,${size}}`, 'gs'));
      return pieces.map((piece, part) => {
        const has = (when) => ({ first: part === 0, every: true, late: part === pieces.length - 1 })[when];
        const index = { counted: at, 'from one': at + 1, zero: 0 }[habit.index];
        const named = { name: has(habit.name) ? name : habit.blank, arguments: piece };
        return delta({ tool_calls: [{ index, id: has(habit.id) ? `id${at}` : habit.blank, function: named }] }, '');
      });
    });
    stream = chunks.join('') + delta({}, 'stop');
    expect((await ask()).calls).toEqual(calls.map(({ name, input }) => ({ name, arguments: JSON.stringify(input) })));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
