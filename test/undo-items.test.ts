import { expect, test } from 'vitest';
import { scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';

test('one undo reverses a run that touched a file, a note, a document and a memory, and nothing else', async () => {
  const machine = scratch({ 'plan.txt': 'Monday\n', 'other.txt': 'Other\n' });
  const make = async (name, args) => (await machine.call(name, args)).items[0].id;
  const note = await make('manage_notes', { action: 'create', title: 'Packing', content: 'Passport' });
  const doomed = await make('manage_notes', { action: 'create', title: 'Old list', content: 'Stamps' });
  const document = await make('create_document', { title: 'Letter', content: 'See you Monday.' });
  const memory = await make('manage_memory', { action: 'add', text: 'The user lives in Oslo.' });
  const calls = [
    ['manage_memory', { action: 'update', id: memory, text: 'The user lives in Bergen.' }],
    ['manage_memory', { action: 'add', text: 'The user has a bicycle.' }],
    ['manage_notes', { action: 'update', id: note, content: 'Passport\nTickets' }],
    ['manage_notes', { action: 'delete', id: doomed }],
    ['edit_document', { document_id: document, find: 'Monday', replace: 'Friday' }],
    ['write_file', { path: 'plan.txt', content: 'Friday\n' }],
  ];
  const model = await scripted([{ calls: calls.map(([name, args]) => ({ name, arguments: args })) }, 'Done.']);
  const everything = async () => {
    const reads = [
      ['manage_notes', { action: 'list' }],
      ['manage_notes', { action: 'get', id: note }],
      ['manage_documents', { action: 'read', document_id: document }],
      ['manage_memory', { action: 'list' }],
    ];
    const results = await Promise.all(reads.map(([name, args]) => machine.call(name, args)));
    return [...results.map(({ text }) => text), machine.read('plan.txt'), machine.read('other.txt')].join('\n');
  };

  const run = await machine.run(['run', ...model.flags, 'I moved, and the trip is on Friday']);
  expect(run.stderr).toContain(
    'Changed: memory "The user lives in Bergen.", note "Packing", document "Letter", plan.txt',
  );
  const later = await machine.run([
    'tools',
    'call',
    'manage_notes',
    '{"action":"create","title":"Made later","content":"x"}',
    '--workspace',
    machine.root,
  ]);
  expect(later.code).toBe(0);
  machine.write({ 'other.txt': 'Changed by hand\n' });
  expect(await everything()).not.toMatch(/Monday|Oslo|Old list/);

  const undone = await machine.run(['undo']);
  expect([undone.code, undone.stdout.trim().split('\n').sort()]).toEqual([
    0,
    [
      'Removed memory "The user has a bicycle."',
      'Restored document "Letter"',
      'Restored memory "The user lives in Oslo."',
      'Restored note "Old list"',
      'Restored note "Packing"',
      'Restored plan.txt',
    ],
  ]);
  const after = await everything();
  expect(after).not.toMatch(/Friday|Bergen|bicycle|Tickets/);
  for (const text of [
    'Old list',
    'Made later',
    'Passport',
    'See you Monday.',
    'lives in Oslo',
    'Monday\n',
    'Changed by hand',
  ])
    expect(after).toContain(text);
});
