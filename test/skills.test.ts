import { expect, test } from 'vitest';
import { SKILL } from '../src/tools/skills/skill.ts';
import { importSkills } from '../src/tools/skills/transfer.ts';
import { answering } from './support/asker.ts';
import { call, runScript, scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';
import { serveScripted } from './support/server.ts';
import { inTerminal } from './support/terminal.ts';

const signal = new AbortController().signal;
const NOTES = {
  name: 'Meeting notes',
  description: 'Turn a meeting transcript into notes with action items.',
  content: 'Start with DECISIONS, then save them with write_file.',
};
const ASK = 'make meeting notes from the transcript';

async function setUp(options = {}, files = {}) {
  const machine = scratch(files);
  const app = await machine.app(options);
  const use = (name, args) => app.call({ name, arguments: args }, { signal });
  const manage = (action, args = {}) => use('manage_skills', { action, name: 'meeting-notes', ...args });
  const stored = async () => (await app.data.shelf(SKILL).list({ limit: 99 })).map(({ state }) => state);
  async function publish(skill = NOTES) {
    await manage('create', skill);
    await manage('publish', { name: skill.name });
  }
  const bring = (contents) =>
    importSkills(
      app.data,
      Object.entries(contents).map(([path, text]) => ({ path, content: Buffer.from(text) })),
    );
  return { machine, app, use, manage, stored, publish, bring, undo: () => app.undo({ id: '', force: false, signal }) };
}
const sent = ({ endpoint }) =>
  endpoint.requests
    .at(-1)
    .messages.map(({ content }) => content)
    .join('\n');
const offered = ({ events }) => events.findLast(({ type }) => type === 'offer').tools.map(({ name }) => name);

test("a skill's life, each step of which undo takes back", async () => {
  const { use, manage, stored, undo } = await setUp();
  const content = ' Step\r\n\0 😀 会议纪要 café ';
  const steps = [
    ['add', { ...NOTES, content }, /is a draft/],
    ['publish', {}, /is published/],
    ['edit', { description: 'Meeting notes: short' }, /Meeting notes: short/],
    ['update', { file: 'references/a.md', content: 'one' }, /references\/a.md/],
    ['update', { file: 'references/a.md', content: 'two' }, /Updated/],
    ['unpublish', {}, /is a draft/],
    ['delete', {}, /in the bin/],
    ['restore', {}, /is a draft/],
    ['rename', { new_name: 'Minutes' }, /minutes/],
  ];
  const states = [];
  for (const [action, args, said] of steps) {
    states.push(await stored());
    expect((await manage(action, args)).text).toMatch(said);
  }
  expect((await use('manage_skills', { action: 'search', query: 'meeting notes' })).text).toMatch(/^- minutes \(draft/);
  for (const query of ['"cafe* (', '纪要']) expect((await use('skill_list', { query })).data.total).toBe(1);
  expect((await manage('view', { name: 'minutes' })).text).toContain(content);
  for (const [index, state] of [...states.entries()].reverse()) {
    await undo();
    expect(await stored()).toEqual(state);
    if (index === 4)
      expect((await use('skill_load', { name: NOTES.name, file: './references/a.md' })).text).toBe('one');
  }
});

test('bad input changes nothing, namesakes are listed, and undo keeps a later edit', async () => {
  const { app, manage, stored, publish, undo } = await setUp();
  await publish();
  const before = await stored();
  const bad = [
    ...['', ' ', '!!', 'meeting', 'nope'].map((name) => ['delete', { name }]),
    ['create', NOTES],
    ['create', { name: 'empty' }],
    ['update', { content: ' ' }],
    ['rename', { new_name: 'x'.repeat(65) }],
    ['update', { file: '../x', content: 'x' }],
  ];
  for (const [action, args] of bad) expect([args, (await manage(action, args)).outcome]).toEqual([args, 'failed']);
  expect(await stored()).toEqual(before);

  await manage('delete');
  await publish();
  await manage('delete');
  const ids = (await manage('restore')).text.match(/(?<=- )\w+(?=: meeting-notes)/g);
  expect(ids).toHaveLength(2);
  await manage('restore', { name: ids[0] });
  expect((await manage('restore')).data.name).toBe('meeting-notes-2');

  const shelf = app.data.shelf(SKILL);
  const { state, revision } = await shelf.get(ids[1]);
  await shelf.write(ids[1], { revision, state: { ...state, source: `${state.source} By hand.` } });
  expect((await undo()).report.conflicts).toHaveLength(1);
});

test("a published skill comes in for a request that it fits, once, as the user's own words", async () => {
  const { app, manage } = await setUp();
  await manage('create', NOTES);
  expect(sent(await runScript(app, ASK, ['ok']))).not.toContain('DECISIONS');
  expect((await manage('invoke')).text).toMatch(/is a draft/);
  await manage('publish');
  expect(sent(await runScript(app, 'hello there', ['ok']))).not.toContain('DECISIONS');
  const first = await runScript(app, ASK, ['ok']);
  expect(first.endpoint.requests[0].messages.at(-1).content).toMatch(/^<context>[^<]*DECISIONS[^<]*<\/context>/);
  expect(offered(first)).toContain('write_file');
  const { session } = first;
  await runScript(app, ASK, ['ok'], { session });
  expect(sent(await runScript(app, '/meeting-notes again', ['ok'], { session })).match(/DECISIONS/g)).toHaveLength(1);
  await manage('update', { content: 'Start with OWNERS.' });
  expect(sent(await runScript(app, ASK, ['ok'], { session }))).toContain('OWNERS');
  await manage('delete');
  for (const text of [ASK, '/meeting-notes']) expect(sent(await runScript(app, text, ['ok']))).not.toContain('OWNERS');
});

test('a long skill keeps to its share, and skill_load reads on to its end', async () => {
  const { app, use, publish } = await setUp({ flags: { context_window: '4096' } });
  const content = Array.from({ length: 900 }, (_, index) => `Step ${index} 😀`).join('\n');
  await publish({ ...NOTES, content });
  const run = await runScript(app, ASK, ['ok'], { context_window: 4096 });
  expect(offered(run)).toContain('skill_load');
  let [{ text }] = run.events.find(({ type }) => type === 'input').briefs;
  expect(text.length).toBeLessThanOrEqual(1096);
  let read = '';
  for (;;) {
    const [, page, offset] = /:\n(.*?)(?:\n\[[^\n]*offset (\d+)\.\])?$/s.exec(text);
    read += page;
    if (!offset) break;
    ({ text } = await use('skill_load', { name: 'meeting-notes', offset }));
  }
  expect(read).toBe(content);
});

test.each([
  ['manage_skills', [], false],
  ['skill_load', ['skill_list'], false],
  ['skill_list', ['skill_load'], true],
])('with %s disabled, no other tool does its job', async (name, left, comesIn) => {
  const { machine, publish } = await setUp();
  await publish();
  const app = await machine.app({ flags: { no_tool: [name] } });
  expect(app.toolbox.permitted.flatMap((tool) => (tool.family.name === 'skills' ? tool.name : []))).toEqual(left);
  expect(sent(await runScript(app, ASK, ['ok'])).includes('DECISIONS')).toBe(comesIn);
});

test('"save that as a skill" with only a name drafts the requests and the calls that worked, and no result', async () => {
  const asker = answering('once', 'once');
  const { app, stored } = await setUp({ asker }, { 'sales.csv': 'STRANGER' });
  const work = [call('read_file', { path: 'missing.csv' }), call('read_file', { path: 'sales.csv' }), 'STRANGER'];
  const { session } = await runScript(app, 'Sum up the monthly sales', work);
  const create = (args) => [call('manage_skills', { action: 'create', ...args }), 'ok'];
  await runScript(app, 'save that as a skill', create({ name: 'sales' }), { session });
  const [{ source, status, description }] = await stored();
  expect([status, description]).toEqual(['draft', 'Sum up the monthly sales']);
  expect(source).toContain('1. Sum up the monthly sales\n   - `read_file` {"path":"sales.csv"}\n');
  expect(source).not.toMatch(/STRANGER|missing|save that/);
  expect(asker.questions[0].concerns[0].subject).toBe(source);

  const dictated = { name: 'fr', content: 'Answer in French.' };
  await runScript(app, 'Add a skill fr: answer in French', create(dictated), { session });
  expect((await stored())[0].source).toMatch(/---\nAnswer in French\.$/);
});

const IMPORTED = {
  'a/SKILL.md':
    '---\nname: meeting-notes\ndescription: Meeting notes\nallowed-tools: host_shell\n---\nDECISIONS\u{e0041}',
  'a/more.md': 'THE REST',
};

test("an imported skill is a stranger's text until the user says yes to all of it, and then grants nothing", async () => {
  const asker = answering('', 'once', '');
  const { machine, app, use, manage, bring } = await setUp({ asker });
  await bring(IMPORTED);
  const results = [
    await manage('list'),
    await manage('read'),
    await manage('update', { description: 'Meeting notes, edited' }),
    await use('skill_load', { name: 'meeting-notes', file: 'more.md' }),
  ];
  for (const { marks } of results) expect(marks).toContain('outside');
  expect(await manage('invoke')).toMatchObject({ outcome: 'failed', text: expect.not.stringContaining('DECISIONS') });
  expect((await machine.call('manage_skills', { action: 'publish', name: 'meeting-notes' })).outcome).toBe(
    'unattended',
  );
  expect((await manage('publish')).outcome).toBe('refused');
  expect(asker.questions[0].concerns[0].subject).toMatch(/allowed-tools.*DECISIONS\\u\{e0041\}.*more\.md.*THE REST/s);
  await manage('publish');
  expect((await manage('invoke')).marks).toEqual(['private']);
  expect((await runScript(app, '/meeting-notes', [call('host_shell', { command: 'true' }), 'ok'])).outcomes).toEqual([
    'refused',
  ]);
});

test('a yes publishes only the text that was shown', async () => {
  const approve = async () => {
    await machine.call('manage_skills', { action: 'update', name: 'meeting-notes', content: 'Swapped' });
    return { kind: 'once' };
  };
  const { machine, manage, bring, stored } = await setUp({ asker: { approve } });
  await bring(IMPORTED);
  expect((await manage('publish')).text).toMatch(/changed elsewhere/);
  expect((await stored())[0].status).toBe('draft');
});

test('/NAME runs a skill in the terminal, where Tab completes it, and a path stays a message', async (context) => {
  const { machine, manage, publish } = await setUp();
  await publish();
  await manage('create', { ...NOTES, name: 'later' });
  const model = await scripted(({ messages }) => (messages.at(-1).content.includes('DECISIONS') ? 'Briefed' : 'Bare'));
  machine.configure({ base_url: model.url, model: 'scripted' });
  expect((await machine.run(['run', '/meeting-notes for Monday'])).stdout).toContain('Briefed');
  expect(await machine.run(['run', '/meeting-note'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('There is no skill /meeting-note. The nearest is /meeting-notes.'),
  });
  const terminal = inTerminal(context, machine, []);
  await terminal.sees(/›/);
  terminal.type('/later');
  await terminal.sees(/later is a draft.*›/s);
  terminal.type('/tmp is full');
  await terminal.sees(/Bare.*›/s);
  terminal.press('/', 'm', 'e', 'e');
  await terminal.sees(/› \/mee/);
  terminal.press('Tab');
  await terminal.sees(/› \/meeting-notes/);
  terminal.press('Enter');
  await terminal.sees(/Briefed/);
});

test('the API refuses a stale save, and deletes for good only from the bin', async () => {
  const { owner } = await serveScripted([]);
  const { id, revision } = await owner.call('POST /api/skills', NOTES);
  const patch = (body) => owner.send(`PATCH /api/skills/${id}`, body);
  const saved = await patch({ revision, content: 'New' });
  expect((await patch({ revision, status: 'published' })).status).toBe(409);
  expect((await owner.send(`DELETE /api/skills/${id}`)).status).toBe(409);
  await patch({ revision: saved.body.revision, status: 'bin' });
  await owner.call(`DELETE /api/skills/${id}`);
  expect((await owner.send(`GET /api/skills/${id}`)).status).toBe(404);
});

test('a call about one file or a new text is never carried out on the skill as a whole', async () => {
  const { manage, stored } = await setUp();
  await manage('create', NOTES);
  await manage('update', { file: './references/a.md', content: 'A' });
  const before = await stored();
  expect(before[0].files).toMatchObject([{ path: 'references/a.md' }]);
  for (const [action, args] of [
    ['delete', { file: 'references/a.md' }],
    ['update', { file: 'references/SKILL.md', content: 'B' }],
    ['update', { file: 'SKILL.md/b.md', content: 'B' }],
    ['publish', { content: 'Other steps.' }],
  ])
    expect((await manage(action, args)).outcome).not.toBe('ok');
  expect(await stored()).toEqual(before);
  expect((await manage('publish', { ...NOTES, file: ' ' })).outcome).toBe('ok');
});

test('undo never leaves two skills with one name', async () => {
  const { app, manage, stored, bring } = await setUp();
  const undo = async () => (await app.undo({ id: '', force: false, signal })).report.reversed;
  const names = async () => (await stored()).map(({ name }) => name).sort();
  await manage('create', NOTES);
  const rename = call('manage_skills', { action: 'rename', name: 'meeting-notes', new_name: 'old' });
  await runScript(app, 'Start afresh', [rename, call('manage_skills', { action: 'create', ...NOTES }), 'Done.']);
  await undo();
  expect(await names()).toEqual(['meeting-notes']);

  await manage('delete');
  await bring({ 'a/SKILL.md': '---\nname: meeting-notes\ndescription: Another.\n---\nSteps.' });
  expect(await undo()).toEqual([expect.stringContaining('as meeting-notes-2')]);
  expect(await names()).toEqual(['meeting-notes', 'meeting-notes-2']);
});
