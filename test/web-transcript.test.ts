import fc from 'fast-check';
import { expect, test } from 'vitest';
import { itemsOf } from '../web/src/chat/state/items.ts';
import { contextOf, latestOf, openQuestionOf, turnsOf } from '../web/src/chat/state/turns.ts';
import { blocksOf } from '../web/src/markdown/blocks.ts';

const logOf = (...events) => events.map((event, index) => ({ seq: index + 1, at: '', ...event }));
const input = (text) => ({ type: 'input', text, attachments: [], notes: [] });
const reply = (fields) => ({ type: 'reply', model: 'm', text: '', reasoning: '', calls: [], ...fields });
const offer = (name) => ({ type: 'offer', tools: [{ name, why: '' }], guidance: [], tokens: 1 });
const end = (reason = 'done') => ({ type: 'end', reason });
const write = { id: 'c1', name: 'write_file', arguments: {} };
const asked = {
  type: 'question',
  callId: 'c1',
  question: { kind: 'approval', tool: 'write_file', concerns: [], changes: [] },
};
const wrote = { type: 'call_finished', callId: 'c1', name: 'write_file', outcome: 'ok', text: '', changes: [{}] };
const offered = (turns) => turns.map((turn) => turn.offer.tools[0].name);

test('an offer holds until the next, also from before the loaded turns', () => {
  const log = logOf(input('a'), end(), input('b'), offer('grep'), end(), input('c'), end());
  expect(offered(turnsOf(log, [offer('ls')]))).toEqual(['ls', 'grep', 'grep']);
});

test('a rewind supersedes its turns, and takes their offer with them', () => {
  const log = logOf(
    ...[input('a'), offer('ls'), end(), input('b'), offer('grep'), end(), input('c'), end()],
    ...[{ type: 'rewind', from: 4 }, input('b again'), end(), { type: 'rewind', from: 10 }, input('b once more')],
  );
  const turns = turnsOf(log);
  expect(turns.map((turn) => turn.supersededBy)).toEqual([undefined, 9, 9, 12, undefined]);
  expect(offered(turns)).toEqual(['ls', 'grep', 'grep', 'ls', 'ls']);
  expect(latestOf(turns).input.text).toBe('b once more');
});

test('an undo belongs to the run that it names, until that run changes more', () => {
  const first = [input('a'), reply({ calls: [write] }), wrote, end('interrupted')];
  const undo = { type: 'undo', run: 1, reversed: [] };
  expect(turnsOf(logOf(...first, input('b'), end(), undo)).map((turn) => turn.undo?.run)).toEqual([1, undefined]);
  const [continued] = turnsOf(logOf(...first, undo, reply({ calls: [write] }), wrote));
  expect([continued.undo, continued.end]).toEqual([undefined, undefined]);
});

test('a question that was asked again after a restart shows once, and is answered by its latest seq', () => {
  const waiting = [input('a'), reply({ calls: [write] }), asked, asked];
  const [turn] = turnsOf(logOf(...waiting));
  expect(itemsOf(turn.events)).toMatchObject([{ kind: 'call', started: false, question: { kind: 'approval' } }]);
  expect(openQuestionOf(turn).seq).toBe(4);
  for (const closing of [{ type: 'answer', callId: 'c1', answer: { kind: 'once' } }, end('interrupted')]) {
    expect(openQuestionOf(turnsOf(logOf(...waiting, closing))[0])).toBeUndefined();
  }
});

test('only the turn that an event touches is made anew', () => {
  const log = logOf(input('a'), end(), input('b'), reply({ text: 'Hi' }));
  const before = turnsOf(log.slice(0, -1));
  expect(turnsOf(log, [], before).map((turn, index) => turn === before[index])).toEqual([true, false]);
});

test('the context is that of the last reply that was counted', () => {
  const counted = reply({ usage: { input: 90, output: 10 }, estimate: 80, window: 1000 });
  const contextAfter = (...events) => contextOf(turnsOf(logOf(input('a'), ...events)));
  expect(contextAfter()).toBeUndefined();
  expect(contextAfter(counted, reply({ cutOff: true }))).toEqual({ used: 100, window: 1000, estimated: false });
  expect(contextAfter(counted, reply({ estimate: 120 }))).toEqual({ used: 120, estimated: true });
});

test('Markdown that streams in reads as it does whole, and its finished blocks are not read again', () => {
  const block = fc.constantFrom(
    'Some *text*.',
    '# Title',
    '- a\n- b',
    '1. a\n\n   more\n\n2. b',
    '```js\na\n\nb\n```',
    '| a |\n|---|\n| 1 |',
    '> quote',
    'Title\n===',
  );
  fc.assert(
    fc.property(fc.array(block, { maxLength: 8 }), fc.integer({ min: 1, max: 9 }), (parts, step) => {
      const text = parts.join('\n\n');
      let blocks = blocksOf('');
      for (let length = step; length < text.length + step; length += step) {
        const next = blocksOf(text.slice(0, length), blocks);
        expect(next.tokens.slice(0, blocks.settled).every((token, index) => token === blocks.tokens[index])).toBe(true);
        blocks = next;
      }
      expect(blocks.tokens).toEqual(blocksOf(text).tokens);
    }),
  );
  expect(blocksOf('a\n\nb\n\nc\n\nd').source).toBe('a\n\nb\n\n');
});
