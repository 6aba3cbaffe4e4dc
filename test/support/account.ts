import { ACCOUNT } from '../../src/tools/accounts/account.ts';
import { createItem } from '../../src/tools/items/change.ts';

/** Gives the owner of a `scratch()` machine an account, without trying it. `imap` and `smtp` are ports on loopback. */
export async function addAccount(
  machine,
  { address = 'me@example.org', password = 'mail password', imap, smtp, mail, ...more } = {},
) {
  const { data, outside } = await machine.app();
  const at = (port) => ({ host: '127.0.0.1', port, security: 'none' });
  const state = {
    ...{ name: 'home', address, displayName: '', login: address, trusted: true },
    auth: { kind: 'password', sealed: outside.seal(password) },
    mail: (imap || smtp) && { imap: at(imap ?? smtp), smtp: at(smtp ?? imap), filesSent: false, folders: {}, ...mail },
    ...more,
  };
  return (await createItem(data.shelf(ACCOUNT), { state })).after;
}
