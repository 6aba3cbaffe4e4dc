import { expect, test } from 'vitest';
import { changeContact } from '../src/tools/contacts/book.ts';
import { CONTACT } from '../src/tools/contacts/contact.ts';
import { addAccount } from './support/account.ts';
import { startDovecot } from './support/dovecot.ts';
import { scratch } from './support/quiver.ts';

async function open() {
  const machine = scratch();
  const app = await machine.app();
  const contacts = (action, args = {}) => machine.call('manage_contact', { action, ...args });
  return {
    ...{ machine, app, contacts },
    add: async (name, more = {}) => (await contacts('add', { name, ...more })).data.id,
    resolve: (name) => machine.call('resolve_contact', { name }),
    undo: async () => (await app.undo({ id: '', force: false, signal: new AbortController().signal })).report,
  };
}

test('contacts are added, found, changed and deleted, and nothing is guessed', async () => {
  const { contacts, add, resolve } = await open();
  const id = await add('Zoë Berg', { email: 'zoe@example.org', phone: '+47 555 01 234', note: 'My dentist' });
  await add('Ada Berg', { email: 'ada@example.org' });
  await add('王伟', { email: 'wei@example.org' });
  expect(await add('zoe berg', { phone: '+4755501234' })).toBe(id);
  expect((await contacts('list', { limit: 2 })).text).toMatch(/3 contacts.*Ada.*Zoë.*offset 2/s);
  for (const query of ['zoe', '55501234', 'zoe@example.org'])
    expect((await contacts('search', { query })).data.contacts).toMatchObject([{ id }]);
  expect((await resolve('berg')).text).toMatch(/Berg.*Berg.*do not guess/s);
  expect((await resolve('Zoe')).text).not.toContain('guess');
  expect((await resolve('王')).text).toContain('wei@example.org');
  expect((await resolve('dentist')).text).toMatch(/other names.*zoe@example.org/s);
  expect((await resolve('Nobody')).text).toContain('do not make one up');

  const update = (args) => contacts('update', { id, ...args });
  expect((await update({ email: 'z@example.org', phone: '', name: '' })).text).toMatch(
    /No longer there: zoe@example.org.*Zoë Berg.*z@example.org.*555 01 234/s,
  );
  await update({ email: 'work@example.org', keep: true });
  expect((await update({ email: 'third@example.org' })).text).toMatch(/Nothing was done.*several emails/);
  expect((await update({ email: 'third@example.org', remove: ['z@example.org', 'phone'] })).data).toMatchObject({
    emails: ['third@example.org', 'work@example.org'],
    phones: [],
  });
  for (const args of [{ birthday: '1990-02-30' }, { email: 'a\nBcc: b', keep: true }, { remove: ['what'] }])
    expect((await update(args)).text).toContain('Nothing was done');
  for (const args of [{}, { id: ' ' }, { id: 'Berg' }, { id, email: 'work@example.org' }])
    expect((await contacts('delete', args)).text).toContain('Nothing was done');
  expect((await contacts('add', {})).ok).toBe(false);
  expect((await contacts('delete', { name: 'Ada Berg' })).changes).toMatchObject([{ action: 'deleted' }]);
});

test('undo reverses each kind of change, but not over an edit by hand', async () => {
  const { app, contacts, add, undo } = await open();
  const id = await add('Ada', { email: 'ada@example.org' });
  const stored = async () => (await app.data.shelf(CONTACT).get(id))?.state;
  const before = await stored();
  for (const [action, args] of [['update', { name: 'Ada Berg' }], ['delete']]) {
    await contacts(action, { id, ...args });
    await undo();
    expect(await stored()).toEqual(before);
  }
  await undo();
  expect(await stored()).toBeUndefined();
  await changeContact(app.data, await add('Bo'), () => ({ note: 'Mine' }));
  expect((await undo()).conflicts).toEqual([{ what: 'contact "Bo"', why: 'it has been changed since' }]);
});

test("people from past mail are a stranger's text, kept apart from the address book", async (context) => {
  const server = await startDovecot(context);
  const { machine, add, resolve } = await open();
  await addAccount(machine, { imap: server.port });
  const mail = (folder, from, to) =>
    server.put(`From: ${from}\r\nTo: ${to}\r\nSubject: Hi\r\n\r\nHello\r\n`, { folder });
  for (const _ of [1, 2, 3]) await mail('INBOX', '"Ada Berg <ada@example.org>" <other@example.net>', 'me@example.org');
  await mail('Sent', 'me@example.org', 'Ada Lund <lund@example.org>, Bo <bo@example.org>');
  await add('Ada Berg', { email: 'ada@example.org' });

  const found = await resolve('Ada');
  expect(found.text).toMatch(/In the address book:\n- Ada Berg.*NOT in the.*lund@.*other@example.net.*never wrote/s);
  expect(found.text).not.toContain('bo@');
  expect(found.marks).toEqual(['private', 'outside']);
  expect((await resolve('Ada Berg')).marks).toEqual(['private']);

  const args = ['tools', 'call', 'resolve_contact', '{"name":"Ada"}', '--no-tool', 'search_emails'];
  const { stdout } = await machine.run(args);
  expect(stdout).toContain('ada@example.org');
  expect(stdout).not.toContain('lund@');
  await server.stop();
  expect((await resolve('Ada')).text).toMatch(/ada@example.org.*could not be searched/s);
});

test('a lone match that is not the name asked for comes with a warning', async () => {
  const machine = scratch();
  await machine.call('manage_contact', {
    action: 'add',
    name: 'Joanna Smith',
    email: 'jo@example.org',
    note: 'Sister of Bob',
  });
  const resolved = async (name) => (await machine.call('resolve_contact', { name })).text;
  for (const name of ['Bob', 'Joan Smith']) expect(await resolved(name)).toContain(`not exactly "${name}"`);
  expect(await resolved('joanna')).not.toContain('not exactly');
});
