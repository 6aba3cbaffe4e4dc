import fc from 'fast-check';
import { expect, test } from 'vitest';
import { merge, withEndingsOf, withLf } from '../web/src/documents/merge.ts';

function merged(base, mine, theirs) {
  const { edits, overlapped } = merge(base, mine, theirs);
  const text = edits.reduceRight((it, { from, to, insert }) => it.slice(0, from) + insert + it.slice(to), mine);
  return [text, overlapped];
}

test.each([
  [
    'in one sentence',
    'The cat sat on Monday.',
    'The big cat sat on Monday.',
    'The cat sat on Friday.',
    'The big cat sat on Friday.',
  ],
  ['at the end of a text', 'One.', 'One. Two', 'One.\n\nThree.', 'One. Two\n\nThree.'],
  ['at the end of a list', '- a\n', '- a\n- mine', '- a\n- theirs\n', '- a\n- theirs\n- mine'],
  ['on neighbouring lines', 'a\nb\nc\n', 'a\nb\nmy c\n', 'a\nc\n', 'a\nmy c\n'],
  [
    'in Chinese',
    '今天天气很好我们去公园',
    '明天天气很好我们去公园',
    '今天天气很好我们去海边',
    '明天天气很好我们去海边',
  ],
  ['that are partly the same', 'teh cat\n\nx', 'the cat\n\nx', 'the cat\n\ny', 'the cat\n\ny'],
])('edits %s are both kept', (_, base, mine, theirs, both) => {
  expect(merged(base, mine, theirs)).toEqual([both, false]);
});

test('a sentence that both changed stays as the user has it, and the other edits are made', () => {
  expect(merged('We meet on Monday.\nBye', 'We meet on Sunday.\nBye', 'They gather on Friday!\nRegards')).toEqual([
    'We meet on Sunday.\nRegards',
    true,
  ]);
});

const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 25 }).map((it) => it.join(''));
const text = textOf('a', 'bc', ' ', '\n', '\n\n', '😀', '語', '.', '\0', '\r');
const SEEDED = { seed: 6, numRuns: 1000 };

test('with nothing typed the editor comes to hold the other text, and a typed word is never lost or doubled', () => {
  fc.assert(
    fc.property(text, text, text, (start, end, theirs) => {
      expect(merged(start + end, start + end, theirs)).toEqual([theirs, false]);
      expect(merged(start + end, `${start}TYPED${end}`, theirs)[0].split('TYPED')).toHaveLength(2);
    }),
    SEEDED,
  );
});

test('line endings survive the editor, even mixed ones', () => {
  const mixed = textOf('a', 'b', '\n', '\r\n', '\r');
  fc.assert(
    fc.property(mixed, textOf('a', 'b', '\n'), (original, edited) => {
      expect(withEndingsOf(original, withLf(original))).toBe(original);
      expect(withLf(withEndingsOf(original, edited))).toBe(edited);
    }),
    SEEDED,
  );
  expect(withEndingsOf('a\r\nb\nc\r\n', 'a!\nb\nc\nd\n')).toBe('a!\r\nb\nc\r\nd\r\n');
});
