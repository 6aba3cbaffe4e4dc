import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FOLDERS } from './support/dovecot.ts';
import { openMailbox, subjectsIn, uidsIn } from './support/mailbox.ts';
import { call, scripted } from './support/model.ts';

const WITHOUT_EXTENSIONS = 'imap_capability = IMAP4rev1 LITERAL+';
const named = (...subjects) => subjects.map((subject) => ({ subject }));

test.for([
  ['flagged folders', { folders: 'odd' }],
  ['French folders without flags', { folders: 'french', specialUse: false }],
  ['folders named in the account', { folders: 'odd', specialUse: false, account: { mail: { folders: FOLDERS.odd } } }],
  ['a server without MOVE or UIDPLUS', { settings: WITHOUT_EXTENSIONS }],
])('each change is made and undone, with %s', async ([, options], context) => {
  const { dovecot, ok, uidOf, subjects, undo } = await openMailbox(context, options);
  await dovecot.put([
    { subject: 'One', messageId: '' },
    { subject: 'Two' },
    { subject: 'Ad', from: 'ads@shop.example' },
  ]);
  const flags = async () => (await dovecot.messages()).find(({ subject }) => subject === 'One').flags;

  for (const [tool, args, flag] of [
    ['mark_email_read', {}, '\\Seen'],
    ['manage_email_state', { action: 'flag' }, '\\Flagged'],
    ['manage_email_state', { action: 'done' }, '$Done'],
  ]) {
    expect(await ok(tool, { uid: await uidOf('One'), ...args })).toMatch(/^Marked 1 message/);
    expect(await flags()).toEqual([flag]);
    await undo();
    expect(await flags()).toEqual([]);
  }
  for (const [tool, role] of [
    ['archive_email', 'archive'],
    ['delete_email', 'trash'],
  ]) {
    expect(await ok(tool, { uid: await uidOf('One') })).toContain(`Moved 1 message to "${dovecot.folders[role]}"`);
    expect([await subjects(), await subjects(role)]).toEqual([['Ad', 'Two'], ['One']]);
    expect((await undo()).reversed).toEqual(['moved mail "One" back to "INBOX"']);
    expect(await subjects(role)).toEqual([]);
  }
  await ok('bulk_email', { action: 'archive', query: 'from:ana' });
  await ok('manage_email_state', { action: 'unarchive', uid: await uidOf('Two') });
  await ok('block_sender', { uid: await uidOf('Ad') });
  expect([await subjects(), await subjects('archive'), await subjects('junk')]).toEqual([['Two'], ['One'], ['Ad']]);
  for (let n = 0; n < 3; n++) expect((await undo()).conflicts).toEqual([]);
  expect(await subjects()).toEqual(['Ad', 'One', 'Two']);
  expect(await ok('manage_email_state', { action: 'list_blocked' })).toBe('No sender is blocked.');
});

test('a missing folder is made, and a result gives the uid that a moved message now has', async (context) => {
  const { dovecot, ok, refused, uidOf, subjects } = await openMailbox(context, { folders: 'none' });
  await dovecot.put(named('One'));
  const uid = await uidOf('One');
  const [, now] = /uid now (\S+)\)/.exec(await ok('archive_email', { uid }));
  expect(await subjects('Archive')).toEqual(['One']);
  expect(await ok('archive_email', { uid: now })).toContain('already in "Archive"');
  expect(await refused('delete_email', { uid })).toContain('may have been moved');
});

test.for([
  ['', ''],
  [', without UIDPLUS too', WITHOUT_EXTENSIONS],
])('deleting from Trash asks, and takes no other message with it%s', async ([, settings], context) => {
  const { dovecot, ok, refused, uidOf, subjects } = await openMailbox(context, { settings });
  const marked = { subject: 'Marked elsewhere', flags: ['\\Deleted'] };
  await dovecot.put([{ subject: 'One' }, marked]);
  await dovecot.put(marked, { folder: 'trash' });
  await ok('delete_email', { uid: await uidOf('One') });
  const uid = await uidOf('One');
  expect(await refused('delete_email', { uid })).toContain('approval');
  expect(await refused('bulk_email', { action: 'delete', uids: [uid] })).toContain('approval');
  expect(await refused('bulk_email', { action: 'delete', query: 'One', folder: 'trash' })).toContain('takes "uids"');
  expect(await subjects('trash')).toContain('One');
  expect(await ok('delete_email', { uid }, { yes: true })).toContain('Deleted 1 message for good');
  expect(await uidOf('One')).toBeUndefined();
  for (const folder of ['INBOX', 'trash']) expect(await subjects(folder)).toContain('Marked elsewhere');
});

test('a blank or unknown uid, or a blank query, changes nothing', async (context) => {
  const { dovecot, ok, refused, subjects } = await openMailbox(context);
  await dovecot.put(named('One', 'Two'));
  await refused('delete_email', { uid: '1' });
  const [two, one] = uidsIn(await ok('list_emails'));
  for (const uid of ['', ' ', '0', '*', '1:*', '1,2', 'exact-uid', '1-aaaaaaa', '99', '99999999999'])
    await refused('delete_email', { uid });
  for (const args of [{}, { query: '' }, { query: ' ' }, { query: '""' }, { uids: [] }, { uids: [one, 'x'] }])
    await refused('bulk_email', { action: 'delete', ...args });
  expect(await ok('bulk_email', { action: 'delete', query: '*' })).toContain('Nothing was changed');
  expect(await subjects()).toEqual(['One', 'Two']);
  await ok('archive_email', { uid: two });
  expect(await ok('bulk_email', { action: 'delete', uids: [one, two] })).toMatch(
    /^Moved 1 message.*Not all were changed/s,
  );
});

test('once a folder is renumbered, an old uid names nothing', async (context) => {
  const { dovecot, ok, refused, uidOf, subjects } = await openMailbox(context);
  await dovecot.put(named('Before'), { folder: 'Work' });
  const uid = await uidOf('Before');
  await dovecot.imap((client) => client.mailboxDelete('Work'));
  expect(await refused('read_email', { uid })).toContain('no longer exists');
  await dovecot.put(named('After'), { folder: 'Work' });
  for (const tool of ['read_email', 'delete_email', 'mark_email_read'])
    expect(await refused(tool, { uid })).toContain('renumbered');
  expect(await ok('read_email', { uid: await uidOf('After') })).toContain('After');
  await refused('delete_email', { uid: '1', folder: 'Work' });
  expect(await subjects('Work')).toEqual(['After']);
});

test('undo restores only what the run changed, and leaves what was moved since', async (context) => {
  const { dovecot, ok, subjects, undo } = await openMailbox(context);
  await dovecot.put([{ subject: 'Read', flags: ['\\Seen'] }, { subject: 'Unread' }]);
  await ok('bulk_email', { action: 'mark_read', uids: uidsIn(await ok('list_emails')) });
  await ok('bulk_email', { action: 'archive', query: 'Hello' });
  await dovecot.imap(async (client) => {
    await client.mailboxOpen('Archive');
    await client.messageMove('1', 'Junk');
  });
  expect(await undo()).toMatchObject({
    reversed: ['moved mail "Unread" back to "INBOX"'],
    conflicts: [{ what: 'mail "Read"', why: 'it has been moved or deleted since' }],
  });
  await undo();
  expect(await dovecot.messages()).toMatchObject([{ subject: 'Unread', flags: [] }]);
  expect(await subjects('junk')).toEqual(['Read']);
});

test('a move that the server refuses is reported as refused', async (context) => {
  const settings = 'mail_plugins = acl\nplugin {\nacl = vfile\n}';
  const { dovecot, refused, uidOf, subjects } = await openMailbox(context, { settings });
  await dovecot.put(named('One'));
  await dovecot.messages('trash');
  writeFileSync(`${dovecot.root}/mail/me@example.org/Maildir/.Trash/dovecot-acl`, 'owner lr\n');
  expect(await refused('delete_email', { uid: await uidOf('One') })).toContain('refused to move');
  expect(await subjects()).toEqual(['One']);
});

test('a block files later mail from just that sender, until it is lifted', async (context) => {
  const { dovecot, ok, refused, subjects, undo } = await openMailbox(context);
  expect(await ok('block_sender', { sender: 'Ann <ANN@example.com>' })).toContain('Blocked ann@example.com');
  await ok('block_sender', { sender: 'shop.example' });
  for (const sender of ['', 'Ann', '@example.org', 'a@b.example, c@d.example'])
    await refused('block_sender', { sender });
  await ok('list_emails');
  await dovecot.put([
    { subject: 'Ann', from: 'Ann@Example.com' },
    { subject: 'Joann', from: 'joann@example.com' },
    { subject: 'Shop', from: 'ads@shop.example' },
  ]);
  const listing = await ok('list_emails');
  expect(subjectsIn(listing)).toEqual(['Joann']);
  expect(listing).toContain('2 new messages from blocked senders went to Junk');
  expect(await subjects('junk')).toEqual(['Ann', 'Shop']);
  await ok('manage_email_state', { action: 'unblock', sender: 'ann@example.com' });
  await dovecot.put({ subject: 'Again', from: 'ann@example.com' });
  expect(subjectsIn(await ok('list_emails'))).toContain('Again');
  await undo();
  expect(await ok('manage_email_state', { action: 'list_blocked' })).toMatch(/^2 blocked senders/);
});

test("a bulk change for one address spares other people's mail", async (context) => {
  const { dovecot, ok, subjects } = await openMailbox(context);
  await dovecot.put([
    { subject: 'Ann', from: 'Ann <Ann@Example.com>' },
    { subject: 'Joann', from: 'joann@example.com' },
    { subject: 'Abroad', from: 'ann@example.com.au' },
  ]);
  await ok('bulk_email', { action: 'delete', query: 'from:ann@example.com' });
  expect(await subjects('trash')).toEqual(['Ann']);
  expect(await ok('bulk_email', { action: 'delete', query: 'from:ann@example.com' })).toContain('Nothing was changed');
  await ok('bulk_email', { action: 'archive', query: 'from:example.com' });
  expect(await subjects()).toEqual([]);
});

test('in plan mode a block files nothing', async (context) => {
  const { dovecot, machine, ok, subjects } = await openMailbox(context);
  await ok('block_sender', { sender: 'ann@example.com' });
  await dovecot.put({ subject: 'Ann', from: 'ann@example.com' });
  const model = await scripted([call('list_emails'), '- [ ] Tidy up']);
  await machine.run(['run', '--plan', ...model.flags, 'check my inbox']);
  expect(model.results()[0]).toContain('Subject: Ann');
  expect(await subjects()).toEqual(['Ann']);
  await ok('list_emails');
  expect(await subjects('junk')).toEqual(['Ann']);
});
