import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addNote, saveNote } from '../src/tools/notes/by-hand.ts';
import { NOTE } from '../src/tools/notes/note.ts';
import { exportNotes, importNotes } from '../src/tools/notes/transfer.ts';
import { scratch } from './support/quiver.ts';

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

async function newData() {
  const machine = scratch();
  machine.configure({ timezone: 'Europe/Oslo' });
  return (await machine.app()).data;
}

const notesIn = (data) => collect(data.shelf(NOTE).all());
const file = (path, text, encoding = 'utf8') => ({ path, content: Buffer.from(text, encoding) });

test('an export imports as the same notes, and only once', async () => {
  const unit = fc.constantFrom(
    ...'---|...|\n|\r\n|\r| |a|: |#|"|,|007|null|\0|\ufeff|\u2028|\u0085|é|😀|\\'.split('|'),
  );
  const text = fc.string({ unit, maxLength: 12 });
  const drawn = fc.record({
    title: text,
    content: text,
    labels: fc.array(text, { maxLength: 2 }),
    pinned: fc.boolean(),
  });
  const notes = fc.sample(drawn, { seed: 4, numRuns: 150 }).filter((it) => (it.title + it.content).trim());
  const from = await newData();
  const twin = { title: 'Twin', content: 'x', remindAt: '2099-07-01 14:00' };
  for (const note of [...notes, twin, twin]) await addNote(from, note);
  const files = await collect(exportNotes(from));
  const essence = async (data) =>
    (await notesIn(data))
      .map(({ state: { importedAs, ...state }, createdAt, updatedAt }) => JSON.stringify([state, createdAt, updatedAt]))
      .sort();

  const to = await newData();
  expect((await importNotes(to, files)).skipped).toEqual([]);
  expect(await essence(to)).toEqual(await essence(from));
  for (const data of [from, to]) expect((await importNotes(data, files)).imported).toEqual([]);
});

test('notes import as other programs save them', async () => {
  const data = await newData();
  const files = [
    file('vault/a.MD', '\ufeff---\r\nTitle: 1.10\r\nTags:\r\n  - "#work"\r\n  - 2024\r\nrating: 5\r\n---\r\nBody\r\n'),
    file(
      'joplin.md',
      '---\ntitle: Trip\ncreated: 2021-05-01 16:40:00Z\ndue: 2021-06-18 08:00\ntags: a b, c\n---\n\nHi',
    ),
    file('Plain.txt', 'Just text'),
    file('Rules.md', '---\nNot: front: matter\n---\nText'),
    file('Empty tags.md', '---\ntags:\ncreated: last spring\n---\n'),
    file('latin.txt', 'Crème', 'latin1'),
    file('wide.txt', 'Hello', 'utf16le'),
    file('photo.png', 'x'),
    file('huge.md', 'x'.repeat(1_000_001)),
  ];
  const { skipped } = await importNotes(data, files);
  expect(skipped.map(({ why }) => why).join('\n')).toMatch(/not UTF-8.*\n.*not UTF-8.*\n.*not a Markdown.*\n.*at most/);
  const notes = Object.fromEntries((await notesIn(data)).map((note) => [note.state.title, note]));
  expect(notes).toMatchObject({
    '1.10': { state: { content: 'Body\r\n', labels: ['work', '2024'] } },
    Trip: {
      createdAt: '2021-05-01T16:40:00.000Z',
      state: { labels: ['a b', 'c'], remindAt: '2021-06-18T06:00:00.000Z' },
    },
    Plain: { state: { content: 'Just text' } },
    Rules: { state: { content: '---\nNot: front: matter\n---\nText' } },
    'Empty tags': { state: { labels: [] } },
  });
  const exported = (await collect(exportNotes(data))).map(({ content }) => Buffer.from(content)).join('');
  expect(exported).toContain('\nrating: 5\n');
  expect(exported).toContain('\noriginal_created: last spring\n');

  await saveNote(data, notes.Plain.id, 1, { content: 'Edited since' });
  expect((await importNotes(data, files)).imported).toEqual([]);
});
