import { expect, test } from 'vitest';
import { call, delta, scripted, sse } from './support/model.ts';
import { scratch } from './support/quiver.ts';

const raw =
  (body, status = 200, type = 'text/event-stream') =>
  (_, response) =>
    void response.writeHead(status, { 'content-type': type }).end(body);

function expectOneLine({ code, stdout, stderr }, pattern) {
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(pattern)]);
}

test('an endpoint that is down says so in one line, with the fix', async () => {
  const model = await scripted([]);
  await model.close();
  expectOneLine(
    await scratch().run(['run', ...model.flags, 'hi']),
    /Cannot reach http.*connection refused.*quiver setup/,
  );
});

test('a wrong or missing key says so in one line, with the fix', async () => {
  const machine = scratch();
  const model = await scripted(['hello'], { key: 'right' });
  const run = (env) => machine.run(['run', ...model.flags, 'hi'], { env });
  expectOneLine(await run({ QUIVER_API_KEY: 'wrong' }), /401.*refused the API key.*QUIVER_API_KEY/);
  expectOneLine(await run({}), /401.*needs an API key.*only sent to the server.*api_key_env.*QUIVER_API_KEY/);
  expect((await run({ QUIVER_API_KEY: 'right' })).stdout).toBe('hello\n');
});

test('an address without /v1 gets that hint', async () => {
  const model = await scripted([]);
  const run = await scratch().run(['run', '--base-url', model.url.replace('/v1', ''), '--model', 'm', 'hi']);
  expectOneLine(run, /404.*usually ends in \/v1/);
});

test.each([
  ['an error inside a 200', raw(sse({ error: { message: 'out of memory' } })), /reported an error: out of memory/],
  ['a content filter', raw(delta({}, 'content_filter')), /content filter/],
  ['a web page', raw('<html>Sign in</html>', 200, 'text/html'), /did not answer as an OpenAI-compatible/],
  ['a stream of something else', raw('data: ping\n\n'), /did not answer as/],
  ['a broken chunk', raw(`data: {"choices":[{"del\n\n${delta({}, 'stop')}`), /did not answer as/],
  ['an error in a list', raw('[{"error":{"message":"no\\nquota"}}]', 429), /429 \(no quota\).*Wait/],
  ['an unknown model', raw('{"error":"model \\"x\\" not found"}', 404), /not found.*Check --model/],
])('%s is a failure in one line', async (_, step, pattern) => {
  const model = await scripted([step]);
  expectOneLine(await scratch().run(['run', ...model.flags, 'hi']), pattern);
});

test.each([
  ['is empty', { text: '' }, 1, 'empty reply'],
  ['ran out of room', { text: 'The first half', finish: 'length' }, 4, 'ran out of room'],
])('a reply that %s is not passed off as an answer', async (_, step, code, cause) => {
  const model = await scripted(() => step);
  expect(await scratch().run(['run', ...model.flags, 'hi'])).toEqual({
    code,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});

test('a server that does not stream works too', async () => {
  const model = await scripted([raw('{"choices":[{"message":{"content":"whole"}}]}', 200, 'application/json')]);
  expect((await scratch().run(['run', ...model.flags, 'hi'])).stdout).toBe('whole\n');
});

const part = (fields, name, args) => delta({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });
test.each([
  ['no index', [part({ id: 'a' }, 'read_file', '{"path":"a"}'), part({ id: 'b' }, 'read_file', '{"path":"b"}')]],
  ['no ids', [part({ index: 0 }, 'read_file', '{"path":"a"}'), part({ index: 0 }, 'read_file', '{"path":"b"}')]],
  ['objects', [part({ index: 1 }, 'read_file', { path: 'a' }), part({ index: 2 }, 'read_file', { path: 'b' })]],
  [
    'a new id on each chunk',
    [
      part({ index: 0, id: 'a' }, 'read_file', ''),
      part({ index: 0, id: 'b' }, undefined, '{"path":'),
      part({ index: 0, id: 'c' }, undefined, '"a"}'),
      part({ index: 0, id: 'd' }, 'read_file', '{"path":'),
      part({ index: 0, id: 'e' }, undefined, '"b"}'),
    ],
  ],
  [
    'interleaved parts and a late name',
    [
      part({ index: 0, id: 'a' }, '', '{"path":'),
      part({ index: 1, id: 'b' }, 'read_file', '{"path":'),
      part({ index: 0, id: '' }, 'read_file', '"a"}'),
      part({ index: 1, id: '' }, 'read_file', '"b"}'),
    ],
  ],
])('two streamed calls with %s stay two calls', async (_, chunks) => {
  const model = await scripted([raw(chunks.join('') + delta({}, 'stop')), 'ok']);
  await scratch({ a: 'alpha', b: 'beta' }).run(['run', ...model.flags, 'go']);
  expect(model.results()).toEqual(['alpha', 'beta']);
});

test('a call that was cut off never runs, and does not break the history', async () => {
  const machine = scratch({ a: 'whole' });
  const model = await scripted([{ ...call('write_file', '{"path":"a","content":"hal'), finish: 'length' }, 'ok']);
  await machine.run(['run', ...model.flags, 'go']);
  expect(machine.read('a')).toBe('whole');
  expect(model.results()[0]).toContain('cut off');
  expect(model.requests[1].messages[2].tool_calls[0].function.arguments).toBe('{}');
});

test('with no model named, an endpoint with one model is used and one with several is listed', async () => {
  const machine = scratch();
  const one = await scripted(['hi'], { models: ['only'] });
  await machine.run(['run', '--base-url', one.url, 'hi']);
  expect(one.requests[0].model).toBe('only');
  const several = await scripted([], { models: ['big', 'small'] });
  expect(await machine.run(['run', '--base-url', several.url, 'hi'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('serves: big, small'),
  });
});

test('a remote endpoint is reached through the proxy that the environment names', async () => {
  const proxy = await scripted(['via proxy']);
  const env = { HTTP_PROXY: new URL(proxy.url).origin };
  const run = await scratch().run(['run', '--base-url', 'http://models.invalid/v1', '--model', 'm', 'hi'], { env });
  expect(run.stdout).toBe('via proxy\n');
  expect(proxy.headers[0].host).toBe('models.invalid');
});

test('a stream that stays open after its end marker does not hold up the run', async () => {
  const model = await scripted([
    (_, response) => void response.writeHead(200).write(`${delta({ content: 'hi' }, 'stop')}data: [DONE]\n\n`),
  ]);
  expect((await scratch().run(['run', ...model.flags, 'hi'])).stdout).toBe('hi\n');
});
