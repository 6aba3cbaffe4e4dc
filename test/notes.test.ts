import fc from 'fast-check';
import { expect, test } from 'vitest';
import { saveNote } from '../src/tools/notes/by-hand.ts';
import { linesOf, textOf, withItems } from '../src/tools/notes/lines.ts';
import { NOTE } from '../src/tools/notes/note.ts';
import { call, runScript } from './support/model.ts';
import { scratch } from './support/quiver.ts';

async function open() {
  const machine = scratch();
  machine.configure({ timezone: 'Europe/Oslo' });
  const app = await machine.app();
  const notes = (action, args = {}) => machine.call('manage_notes', { action, ...args });
  return {
    app,
    notes,
    create: async (title, content, more = {}) => (await notes('create', { title, content, ...more })).data.id,
    stored: async (id) => (await app.data.shelf(NOTE).get(id))?.state,
    undo: async () => (await app.undo({ id: '', force: false, signal: new AbortController().signal })).report,
  };
}

test('notes are listed, created and deleted with the documented calls', async () => {
  const machine = scratch();
  const run = async (json) => JSON.parse((await machine.run(['tools', 'call', 'manage_notes', json, '--json'])).stdout);
  await run('{"action":"create","title":"Packing list","content":"Passport\\nCharger"}');
  const listed = await run('{"action":"list"}');
  expect(listed.text).toContain('Packing list');
  expect((await run(`{"action":"delete","id":"${listed.data.notes[0].id}"}`)).ok).toBe(true);
  expect((await run('{"action":"list"}')).text).toBe('The user has 0 notes.');
});

test('text comes back exactly, and is found by any punctuation or script', async () => {
  const { notes, create } = await open();
  const content = '  Crème brûlée\r\n\0 東京の天気 🧑‍🍳 C++ "x"\n\n';
  const id = await create(' Odd ', content);
  expect((await notes('get', { id })).data).toMatchObject({ title: ' Odd ', content });
  for (const query of ['creme', '東京', 'C++', '"x" AND (', 'where is the brulee recipe?'])
    expect((await notes('search', { query })).text).toContain(id);
  expect((await notes('create', { content: 'x'.repeat(1_000_001) })).ok).toBe(false);
});

test('a blank, unknown or ambiguous name changes nothing', async () => {
  const { notes, create, stored } = await open();
  const ids = [await create('Ideas', 'one'), await create('ideas', 'two')];
  for (const action of ['delete', 'update', 'add_item', 'toggle_item', 'remove_item'])
    for (const id of [undefined, '', ' ', 'nope', 'Ideas'])
      expect((await notes(action, { id, content: 'one' })).ok).toBe(false);
  const { text } = await notes('delete', { title: 'Ideas' });
  for (const id of ids) expect(text).toContain(id);
  expect((await notes('delete', { id: ids[0], item: 'one' })).text).toContain('remove_item');
  expect((await stored(ids[0])).content).toBe('one');
});

test('items are added, ticked and removed, in a plain list too', async () => {
  const { notes, create, stored } = await open();
  const plain = await create('Packing list', 'Passport\nCharger');
  await notes('add_item', { title: 'packing list', item: 'Socks' });
  await notes('toggle_item', { id: plain, item: 'passport', done: true });
  expect((await notes('toggle_item', { id: plain, item: 'passport', done: true })).text).toContain('already ticked');
  await notes('remove_item', { id: plain, item: 'Charger' });
  expect((await stored(plain)).content).toBe('- [x] Passport\nSocks');

  const id = await create('Shop', '# Food\r\n* [ ] Oat milk\r\n* [X] Soy milk\r\n  * [ ] Eggplant\r\n\r\nBy Friday.');
  expect((await notes('toggle_item', { id, item: 'milk' })).text).toMatch(/line 2: \[ \] Oat.*\nline 3: \[X\] Soy/);
  expect((await notes('remove_item', { id, item: 'egg' })).ok).toBe(false);
  await notes('toggle_item', { id, item: 'milk', line: 2 });
  await notes('add_item', { id, item: 'soy milk\n- [ ] Tea' });
  expect((await stored(id)).content).toBe(
    '# Food\r\n* [x] Oat milk\r\n* [ ] Soy milk\r\n  * [ ] Eggplant\r\n* [ ] Tea\r\n\r\nBy Friday.',
  );
});

test('lines make up the text exactly, and adding an item loses none of them', () => {
  const unit = fc.constantFrom('- ', '[ ] ', '[x]', '1. ', '\n', '\r\n', '\r', '  ', '```', '# ', 'a', '\u2028', '\0');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (text) => {
      expect(textOf(linesOf(text))).toBe(text);
      const texts = (content) => linesOf(content).map((line) => line.text);
      expect(texts(withItems(text, ['NEW', 'NEW'])).filter((it) => it !== 'NEW')).toEqual(texts(text));
    }),
    { seed: 5, numRuns: 2000 },
  );
});

test('a model that means to add does not wipe the note, nor clear things with blanks', async () => {
  const { notes, create, stored } = await open();
  const id = await create('Packing', 'Passport\nCharger', { labels: ['Trip'], remind_at: '2099-07-01 14:00' });
  const before = await stored(id);
  expect(await notes('update', { id, content: 'Socks' })).toMatchObject({
    ok: false,
    text: expect.stringContaining('append'),
  });
  await notes('update', { id, title: '', content: '', remind_at: '', labels: [], append: 'Socks' });
  expect(await stored(id)).toEqual({ ...before, content: 'Passport\nCharger\nSocks' });
  expect((await notes('update', { id, content: 'Passport\nCable\nSocks' })).text).toContain('there: "Charger"');
  await notes('update', { id, content: 'Nothing', replace: true });
  expect((await stored(id)).content).toBe('Nothing');
});

test('a rewrite from an old reading does not drop what the user has written since', async () => {
  const { app, create, stored } = await open();
  const id = await create('Plan', 'one\ntwo');
  const get = call('manage_notes', { action: 'get', id });
  const update = (content) => call('manage_notes', { action: 'update', id, content });
  const { session } = await runScript(app, 'Read my plan note', [get, 'Read.']);
  await saveNote(app.data, id, 1, { content: 'one\ntwo\nmine' });
  const script = [update('one\n2'), get, update('one\n2\nmine'), 'Done.'];
  const { outcomes } = await runScript(app, 'Use a digit', script, { session });
  expect(outcomes.map((it) => it === 'ok')).toEqual([false, true, true]);
  expect((await stored(id)).content).toBe('one\n2\nmine');
});

test("a reminder is set in the user's zone, never in the past, and can be cleared", async () => {
  const { notes, create, stored } = await open();
  const { text, data } = await notes('create', { title: 'Dentist', remind_at: '2099-07-01T14:00:00' });
  expect(text).toContain('Wed 1 Jul 2099, 14:00 Europe/Oslo');
  expect(text).toContain('Reminder set. No scheduler is running');
  expect(data.remind_at).toBe('2099-07-01T12:00:00.000Z');
  await create('No time', 'x');
  const soon = await create('Oven', '', { remind_at: 'in 20 minutes' });
  await notes('update', { id: data.id, pinned: true });
  expect((await notes('list', { reminders: true })).data.notes.map(({ id }) => id)).toEqual([soon, data.id]);
  expect((await notes('update', { id: soon, remind_at: 'yesterday 9am' })).text).toContain('has passed');
  expect((await notes('update', { id: soon, remind_at: '2099-01-02' })).text).toContain('No hour was given');
  await notes('update', { id: soon, remind_at: 'none' });
  expect((await stored(soon)).remindAt).toBeUndefined();
});

test('labels add up, pinned notes come first, and long results come in pages', async () => {
  const { notes, create, stored } = await open();
  const long = 'All work and no play. '.repeat(5000);
  const id = await create('First', long, { labels: 'Work', pinned: true });
  await notes('update', { id, labels: ['#urgent', 'work', 'old'] });
  await notes('update', { id, remove_labels: ['OLD'] });
  expect((await stored(id)).labels).toEqual(['Work', 'urgent']);
  for (let n = 0; n < 32; n++) await create(`Note ${n}`, 'x');
  expect((await notes('list', { labels: ['WORK'] })).data.notes).toHaveLength(1);
  const first = await notes('list');
  expect(first.data.notes[0].id).toBe(id);
  expect(first.text).toContain('"offset": 30');
  expect((await notes('list', { offset: 30 })).data.notes).toHaveLength(3);
  let read = '';
  while (read.length < long.length) read += (await notes('get', { id, offset: read.length })).data.content;
  expect(read).toBe(long);
  expect((await notes('update', { id, content: (await notes('get', { id })).data.content })).ok).toBe(false);
});

test('undo reverses each kind of change, but not over an edit by hand', async () => {
  const { app, notes, create, stored, undo } = await open();
  const id = await create('List', '- [ ] a\n- [ ] b');
  const before = await stored(id);
  for (const [action, args] of [
    ['update', { title: 'New', append: 'c', pinned: true, labels: ['x'], remind_at: 'in 1 hour' }],
    ['add_item', { item: 'c' }],
    ['toggle_item', { item: 'a' }],
    ['remove_item', { item: 'b' }],
    ['delete', {}],
  ]) {
    expect((await notes(action, { id, ...args })).changes).toHaveLength(1);
    await undo();
    expect(await stored(id)).toEqual(before);
  }
  await undo();
  expect(await stored(id)).toBeUndefined();

  const edited = await create('Mine', 'a');
  await saveNote(app.data, edited, 1, { content: 'by hand' });
  expect((await undo()).conflicts).toEqual([{ what: 'note "Mine"', why: 'it has been changed since' }]);
  expect((await stored(edited)).content).toBe('by hand');
});

test('a sloppy call loses neither a note, nor its text, nor a tick', async () => {
  const { notes, create, stored } = await open();
  const id = await create('Wifi', 'hunter2');
  for (const part of [{ content: 'hunter2' }, { line: 1 }, { labels: ['home'] }])
    expect((await notes('delete', { id, ...part })).text).toContain('delete removes the whole note');
  await notes('update', { id, content: ' ', pinned: true });
  expect(await stored(id)).toMatchObject({ content: 'hunter2', pinned: true });
  expect((await notes('delete', { id, content: '', item: ' ', line: 0, labels: [''] })).ok).toBe(true);

  const list = await create('Shop', '', { items: ['- [x] milk', 'eggs'] });
  await notes('add_item', { id: list, item: '- [x] milk\n- [x] tea' });
  expect((await stored(list)).content).toBe('- [x] milk\n- [ ] eggs\n- [x] tea');
});

test('search finds letters with a stroke, and ligatures, by their plain spelling', async () => {
  const { notes, create } = await open();
  const id = await create('Trip', 'Tromsø, Łódź, Straße, Diyarbakır, blåbær');
  for (const query of ['tromso', 'TROMSØ', 'lodz', 'STRASSE', 'DIYARBAKIR', 'blabaer'])
    expect((await notes('search', { query })).items, query).toMatchObject([{ id }]);
});
