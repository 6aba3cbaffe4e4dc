import { expect, test } from 'vitest';
import { OutcomeUnknown, trySmtp, withSmtp } from '../src/tools/email/sending/smtp.ts';
import { addAccount } from './support/account.ts';
import { scratch } from './support/quiver.ts';
import { startSmtp } from './support/smtp.ts';

const MAIL = {
  from: 'me@example.org',
  to: ['a@example.org', 'b@example.org'],
  raw: Buffer.from('Subject: Hi\r\n\r\nHi'),
};

test('trying an account signs in, and says what is wrong', async () => {
  const [machine, smtp] = [scratch(), await startSmtp()];
  const app = await machine.app();
  await trySmtp(await addAccount(machine, { smtp: smtp.port }), app);
  const wrong = await addAccount(machine, { smtp: smtp.port, password: 'wrong' });
  await expect(trySmtp(wrong, app)).rejects.toThrow(/refused the sign-in/);
  expect(smtp.received).toEqual([]);
});

test('no password goes to a server that lacks STARTTLS, or whose certificate does not verify', async () => {
  const machine = scratch();
  const app = await machine.app();
  // With an empty `tls` the server uses its own self-signed certificate.
  for (const [options, security] of [
    [{}, 'starttls'],
    [{ tls: {} }, 'starttls'],
    [{ tls: {}, secure: true }, 'tls'],
  ]) {
    const smtp = await startSmtp(options);
    const mail = { smtp: { host: '127.0.0.1', port: smtp.port, security } };
    await expect(trySmtp(await addAccount(machine, { smtp: smtp.port, mail }), app)).rejects.toThrow(/reached safely/);
    expect(smtp.logins).toEqual([]);
  }
});

test('a refusal is told apart from a connection that is lost after the mail', async () => {
  const [machine, smtp] = [scratch(), await startSmtp()];
  const [app, account] = [await machine.app(), await addAccount(machine, { smtp: smtp.port })];
  const send = () => withSmtp(account, app, (it) => it.send(MAIL));
  smtp.refuse = ['b@example.org'];
  expect(await send()).toEqual([{ address: 'b@example.org', why: expect.stringContaining('No such user') }]);
  smtp.refuse = MAIL.to;
  await expect(send()).rejects.toThrow(/Nothing was sent.*No such user/);
  Object.assign(smtp, { refuse: [], afterData: 'reject' });
  await expect(send()).rejects.toThrow(/Nothing was sent.*spam/);
  smtp.afterData = 'drop';
  await expect(send()).rejects.toThrow(OutcomeUnknown);
});
