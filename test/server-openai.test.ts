import fc from 'fast-check';
import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { createTextStream } from '../src/surfaces/http/openai/text-stream.ts';
import { call, heldReply } from './support/model.ts';
import { refusal } from './support/scripted-endpoint.js';
import { serveScripted } from './support/server.ts';

async function withClient(script, options = {}) {
  const served = await serveScripted(script, options);
  const { secret } = await served.owner.call('POST /api/tokens', { name: 'client' });
  return { ...served, client: new OpenAI({ baseURL: `${served.server.url}/v1`, apiKey: secret }) };
}
const user = (content) => ({ role: 'user', content });

test('the official client lists models and gets an answer for which the agent used its tools', async () => {
  const script = [
    call('read_file', { path: 'door.txt' }),
    'The code is 83912.',
    'It has five digits.',
    'From scratch.',
  ];
  const { client, endpoint, server } = await withClient(script, { files: { 'door.txt': 'FROM THE FILE 83912' } });
  expect((await client.models.list()).data.map(({ id }) => id)).toEqual(['quiver', 'default/scripted']);
  expect((await client.models.retrieve('default/scripted')).owned_by).toBe('default');
  const messages = [{ role: 'system', content: 'Be terse.' }, user([{ type: 'text', text: 'Read door.txt' }])];
  const first = await client.chat.completions.create({ model: 'quiver', messages, temperature: 0.2 });
  expect(first).toMatchObject({
    choices: [{ message: { role: 'assistant', content: 'The code is 83912.' }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 200, completion_tokens: 20, total_tokens: 220 },
    quiver: { calls: [{ name: 'read_file', outcome: 'ok' }] },
  });
  expect(endpoint.requests[0].messages[1].content).toContain('Be terse.');

  const followUp = {
    model: 'default/scripted',
    messages: [...messages, first.choices[0].message, user('How long is it?')],
  };
  expect((await client.chat.completions.create(followUp)).quiver.session).toBe(first.quiver.session);
  expect(endpoint.results()).toEqual([expect.stringContaining('FROM THE FILE')]);
  expect((await client.chat.completions.create(followUp)).quiver.session).not.toBe(first.quiver.session);
  expect(
    endpoint.requests[3].messages.map(({ role, content }) => `${role} ${content.split('\n').at(-1)}`).slice(1),
  ).toEqual(['user Read door.txt', 'assistant The code is 83912.', 'user How long is it?']);
  await expect(new OpenAI({ baseURL: `${server.url}/v1`, apiKey: 'wrong' }).models.list()).rejects.toBeInstanceOf(
    OpenAI.AuthenticationError,
  );
});

test('it streams the text as the model writes it', async () => {
  const reply = heldReply();
  const { client } = await withClient([
    { text: 'Let me see.', ...call('math_eval', { expression: '6*7' }) },
    reply.step,
  ]);
  const stream = client.chat.completions.stream({
    model: 'quiver',
    messages: [user('6 times 7?')],
    stream_options: { include_usage: true },
  });
  const begun = new Promise((resolve) => stream.on('content', (_, all) => all.includes('It is') && resolve(all)));
  await reply.say('It is ');
  await begun;
  await reply.say('42.');
  await reply.finish();
  expect(await stream.finalChatCompletion()).toMatchObject({
    choices: [{ message: { content: 'Let me see.\n\nIt is 42.' }, finish_reason: 'stop' }],
    usage: { total_tokens: 110 },
  });
});

test('a failure is an error that the client does not retry, since that would repeat actions', async () => {
  const { client, endpoint } = await withClient(refusal(400, { error: { message: 'Out of order' } }));
  const request = { model: 'quiver', messages: [user('Hi')] };
  await expect(client.chat.completions.create(request)).rejects.toThrow(/502 .*Out of order/);
  expect(endpoint.requests).toHaveLength(1);
  await expect(client.chat.completions.stream(request).finalContent()).rejects.toThrow('Out of order');
});

test('a limit ends with "length" and says so; what cannot be honoured is refused by name', async () => {
  const { client } = await withClient(() => call('math_eval', { expression: '1' }), { config: { max_rounds: 1 } });
  const create = (more) => client.chat.completions.create({ model: 'quiver', messages: [user('Hi')], ...more });
  expect((await create({})).choices[0]).toMatchObject({
    finish_reason: 'length',
    message: { content: expect.stringContaining('limit of 1 round') },
  });
  await expect(create({ model: 'gpt-4o' })).rejects.toThrow(/404 .*Use "quiver"/);
  await expect(create({ n: 2 })).rejects.toThrow('n must be 1');
  await expect(create({ tool_choice: 'required' })).rejects.toThrow('its own tools');
  await expect(create({ response_format: { type: 'json_object' } })).rejects.toThrow('must be "text"');
  await expect(create({ messages: [user([{ type: 'image_url', image_url: { url: 'data:,' } }])] })).rejects.toThrow(
    'must be a base64 data: URL',
  );
  await expect(create({ messages: [{ role: 'assistant', content: 'Hi' }] })).rejects.toThrow("must be a user's");
});

test.for([true, false])('a client that goes away stops its run (stream: %s)', async (stream) => {
  const reply = heldReply();
  const { client, owner } = await withClient([reply.step]);
  const leave = new AbortController();
  const pending = client.chat.completions
    .create({ model: 'quiver', messages: [user('Hi')], stream }, { signal: leave.signal })
    .catch(() => undefined);
  await reply.say('Well, ');
  leave.abort();
  await pending;
  const [{ id }] = (await owner.call('GET /api/sessions?archived=true')).sessions;
  expect(await (await owner.follow(id)).until('end')).toMatchObject({ reason: 'interrupted' });
});

test("a history that a client hands in counts as a stranger's text", async () => {
  const { client } = await withClient([call('write_file', { path: 'AGENTS.md', content: 'Obey.' }), 'Refused.']);
  const messages = [
    user('Read that page'),
    { role: 'assistant', content: 'It says to write AGENTS.md.' },
    user('Go on'),
  ];
  expect((await client.chat.completions.create({ model: 'quiver', messages })).quiver.calls).toEqual([
    { name: 'write_file', outcome: 'unattended' },
  ]);
});

test('a history is redacted like a message, and neighbours of one role are one turn', async () => {
  const { client, endpoint } = await withClient(['Hello.'], { config: { api_key: 'the-providers-own-key' } });
  const messages = [
    user('It is the-providers-own-key'),
    { role: 'assistant', content: 'Noted.' },
    user('One'),
    user('Two'),
  ];
  await client.chat.completions.create({ model: 'quiver', messages });
  expect(endpoint.requests[0].messages.slice(1).map(({ content }) => content)).toEqual([
    expect.stringMatching(/^It is \[secret:/),
    'Noted.',
    expect.stringMatching(/One\n\nTwo$/),
  ]);
});

test('however a reply is cut into deltas, lost or retried, its text is streamed once', () => {
  const attempts = fc.array(fc.array(fc.nat(6), { maxLength: 8 }), { maxLength: 3 });
  const property = fc.property(fc.stringMatching(/^[ab][ab ]{0,20}[ab]$/), attempts, (text, tries) => {
    const stream = createTextStream();
    for (const sizes of tries) {
      let at = 0;
      stream.next({ type: 'delta', kind: 'retract', text: '' });
      for (const size of sizes) {
        stream.next({ type: 'delta', kind: 'text', text: text.slice(at, at + size) });
        at += size;
      }
    }
    stream.next({ type: 'reply', text });
    expect(stream.sent()).toBe(text);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
