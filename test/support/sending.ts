import { chooseAccount } from '../../src/tools/email/imap/accounts.ts';
import { handlesIn } from '../../src/tools/email/imap/handle.ts';
import { addAccount } from './account.ts';
import { startDovecot } from './dovecot.ts';
import { startSmtp } from './smtp.ts';

/** Gives the owner of `machine` an account on real servers. What is sent arrives in each recipient's inbox in Dovecot. */
export async function withMail(context, machine, { account = {}, onSent = undefined, ...options } = {}) {
  const dovecot = await startDovecot(context, options);
  const smtp = await startSmtp({
    async deliver({ to, raw }) {
      for (const address of to) await dovecot.put(raw, { login: address.replace(/\+[^@]*/, '') });
      await onSent?.(raw);
    },
  });
  await addAccount(machine, { imap: dovecot.port, smtp: smtp.port, displayName: 'Kim Berg', ...account });
  return {
    dovecot,
    smtp,
    /** Puts a message into the user's inbox, and gives its uid as the tools know it. */
    async receive(message) {
      const number = await dovecot.put(message);
      const reach = await machine.app();
      const box = await dovecot.imap((client) => client.mailboxOpen('INBOX'));
      return (await handlesIn({ account: await chooseAccount(reach), reach }, box))(number);
    },
  };
}
