import { expect, test } from 'vitest';
import { addAccount } from './support/account.ts';
import { startDovecot } from './support/dovecot.ts';
import { serveScripted } from './support/server.ts';

const HTML = `<html><head><style>p{background:url(https://t.example/a)}</style><link rel=stylesheet href=https://t.example/b></head>
<body onload="x()"><p id="root" class="fixed" style="color:red" onclick="x()">Dear <b>reader</b></p><script>x()</script>
<img src="https://t.example/pixel" srcset="https://t.example/2x 2x" alt="Logo"><img src="/api/me"><img src="cid:logo"><img src="cid:drawing">
<a href="https://example.com/">good</a><a href="javascript:x()">script</a><a href="/api/logout">own</a>
<form action="https://t.example"><input name="password"></form><iframe src="https://t.example"></iframe>
<svg><script>x()</script></svg><table background="https://t.example/c"><tr><td>cell</td></tr></table></body></html>`;

test('the page lists, reads, downloads and changes mail, and another user gets none of it', async (context) => {
  const dovecot = await startDovecot(context);
  const { server, owner, machine } = await serveScripted([]);
  await addAccount(machine, { imap: dovecot.port });
  const attachments = [
    { filename: 'logo.png', type: 'image/png', content: 'png', cid: 'logo' },
    { filename: 'drawing.svg', type: 'image/svg+xml', content: '<svg/>', cid: 'drawing' },
    { filename: "l'été.html", type: 'text/html', content: '<script>x()</script>' },
  ];
  await dovecot.put([{ html: `${'<div>'.repeat(1000)}deep` }, { subject: 'Rich', html: HTML, attachments }]);

  expect(await owner.call('GET /api/mail/accounts')).toMatchObject([{ name: 'home', address: 'me@example.org' }]);
  expect((await owner.call('GET /api/mail/folders'))[0]).toMatchObject({ role: 'inbox', messages: 2, unread: 2 });
  const page = await owner.call('GET /api/mail/messages?limit=1');
  expect(page).toMatchObject({
    total: 2,
    more: true,
    messages: [{ subject: 'Rich', unread: true, hasAttachments: true }],
  });
  expect((await owner.call('GET /api/mail/messages?q=reader')).total).toBe(1);
  const [deep] = (await owner.call('GET /api/mail/messages?offset=1')).messages;
  expect(await owner.call(`GET /api/mail/messages/${deep.id}`)).not.toHaveProperty('html');

  const [{ id }] = page.messages;
  const message = await owner.call(`GET /api/mail/messages/${id}`);
  expect(message.html).toContain('<p>Dear <b>reader</b></p>');
  expect(message.html).toContain('<img src="data:image/png;base64,cG5n">');
  expect(message.html).toMatch(/<a href="https:\/\/example.com\/" target="_blank" rel="noopener noreferrer/);
  expect(message.html).not.toMatch(/t\.example|x\(\)|\/api\/|svg|style|class=|id=|<form|<input|<iframe/);
  expect(message.blockedImages).toBe(3);

  const file = await fetch(`${server.url}/api/mail/messages/${id}/attachments/3`, { headers: owner.credentials });
  expect(Object.fromEntries(file.headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': "attachment; filename*=UTF-8''l%27%C3%A9t%C3%A9.html",
    'x-content-type-options': 'nosniff',
  });
  expect(await file.text()).toBe('<script>x()</script>');

  const other = await server.member('kim', { families: ['email'] });
  for (const path of [id, `${id}/attachments/1`])
    expect((await other.send(`GET /api/mail/messages/${path}`)).status).toBe(404);
  expect((await other.send('POST /api/mail/changes', { ids: [id], action: 'delete' })).status).toBe(404);

  await owner.call('POST /api/mail/changes', { ids: [id], action: 'flag' });
  const { changed } = await owner.call('POST /api/mail/changes', { ids: [id], action: 'delete' });
  const again = { ids: [changed[0].newId], action: 'delete' };
  expect((await owner.send('POST /api/mail/changes', again)).status).toBe(409);
  expect(await dovecot.messages('trash')).toMatchObject([{ subject: 'Rich', flags: ['\\Flagged'] }]);
  await owner.call('POST /api/mail/changes', { ...again, forGood: true });
  expect(await dovecot.messages('trash')).toEqual([]);
});
