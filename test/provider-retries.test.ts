import { globalAgent } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { delta, scripted, sse } from './support/model.ts';
import { openScripted } from './support/provider.ts';
import { scratch } from './support/quiver.ts';
import { refusal } from './support/scripted-endpoint.js';

const AT_ONCE = { 'retry-after-ms': '1' };
const streams = (text) => (_, response) => void response.writeHead(200).end(text);
const notices = ({ deltas }) => deltas.filter(({ kind }) => kind === 'notice').map(({ text }) => text);

test.each([
  ['a 408', refusal(408, {}, AT_ONCE)],
  ['a 429 with a wait in seconds', refusal(429, { error: 'Slow down, or see billing' }, { 'retry-after': '0' })],
  ['a 503 with a date', refusal(503, {}, { 'retry-after': new Date(0).toUTCString() })],
  ["Gemini's quota for a minute", refusal(429, [{ error: { message: 'quota', details: [{ retryDelay: '0.001s' }] } }])],
  ['an overload inside a 200', streams(sse({ error: { message: 'Provider returned error', code: 502 } }))],
  ['the page of a gateway', refusal(502, '<html><template>Load balancer quota</template></html>', AT_ONCE)],
  ['a 503 that speaks of a balance', refusal(503, { error: 'upstream load balance failed' })],
  ['the same inside a 200', streams(sse({ error: { message: 'upstream load balance failed', code: 503 } }))],
  ['a quota for each minute', refusal(429, { error: 'Quota exceeded for requests per minute.' })],
  ['a quota that says to try again', refusal(429, { error: 'Quota exceeded. Please try again later.' })],
  ['a stream with nothing in it', streams('')],
  ['a stream that ends inside an event', streams('data: {"choices":[{"del')],
  ['a connection that is dropped', (_, response) => void response.destroy()],
])('%s is retried', async (_, step) => {
  // Twice, because a drop on a connection that was used before is first put down to its having been idle.
  const server = await scripted([step, step, 'Hi.']);
  const reply = await (await openScripted(server)).ask();
  expect(reply.text).toBe('Hi.');
  expect(notices(reply)[0]).toMatch(/Retry 1 of 5 in [\d.]+ s\.$/);
});

test.each([
  ['a wrong key', refusal(401, { error: 'no' }, AT_ONCE), /needs an API key/],
  ['a spent quota', refusal(429, { error: { message: 'Pay', code: 'insufficient_quota' } }, AT_ONCE), /quota/],
  ['spent credit', refusal(429, { error: 'Your credit balance is too low' }), /credit/],
  ['a template error', refusal(500, { error: 'Jinja Exception: System message must be at the beginning' }), /template/],
  ['a bad request', refusal(400, { error: 'No' }, AT_ONCE), /answered 400/],
  ['a wait of hours', refusal(429, {}, { 'retry-after': '10800' }), /asks for a wait of 3 hours.*quiver continue/],
])('%s is not retried', async (_, step, message) => {
  const server = await scripted([step, 'Hi.']);
  await expect((await openScripted(server)).ask()).rejects.toThrow(message);
  expect(server.requests).toHaveLength(1);
});

test('what was streamed before a break is taken back, so the answer appears once', async () => {
  const breaks = (_, response) =>
    void response.writeHead(200).write(delta({ content: 'The answer ' }), () => response.destroy());
  const server = await scripted([breaks, 'The answer is 4.', breaks, 'The answer is 4.']);
  const { deltas } = await (await openScripted(server)).ask();
  expect(deltas.map(({ kind }) => kind).join(' ')).toMatch(/^(text )+retract notice( text)+$/);
  expect((await scratch().run(['run', ...server.flags, 'hi'])).stdout).toBe('The answer is 4.\n');
});

test('after five retries the run fails with the cause and the fix', async () => {
  const server = await scripted(refusal(503, { error: 'Loading' }, AT_ONCE));
  const { code, stderr } = await scratch().run(['run', ...server.flags, 'hi']);
  expect([code, server.requests.length]).toEqual([1, 6]);
  expect(stderr.trimEnd().split('\n').at(-1)).toMatch(/answered 503 \(Loading\)\. Try again/);
});

test('a server that has answered is waited for when it goes away, and an abort ends the wait', async () => {
  const server = await scripted(['Hi.']);
  const { ask } = await openScripted(server);
  await ask();
  await server.close();
  const stop = new AbortController();
  const onDelta = ({ text }) => stop.abort(new Error(text));
  await expect(ask({}, { signal: stop.signal, onDelta })).rejects.toThrow(/connection refused\. Retry 1 of 5/);
});

test('an abort ends a wait that is longer than this test may take', async () => {
  const server = await scripted([refusal(429, {}, { 'retry-after': '280' })]);
  const stop = new AbortController();
  const onDelta = () => setImmediate(() => stop.abort(new Error('Stopped')));
  await expect((await openScripted(server)).ask({}, { signal: stop.signal, onDelta })).rejects.toThrow('Stopped');
});

test('neither a timer nor an idle socket ends a slow prefill', async () => {
  const server = await scripted(() => {
    vi.advanceTimersByTime(24 * 3_600_000);
    const waiting = Object.values(globalAgent.sockets).flat();
    for (const socket of waiting) socket.emit('timeout');
    return `${waiting.length} waited.`;
  });
  const { ask } = await openScripted(server);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  expect((await ask()).text).toBe('1 waited.');
  expect(server.requests).toHaveLength(1);
});
