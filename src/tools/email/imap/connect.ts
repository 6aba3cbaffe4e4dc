import { isIP } from 'node:net';
import type { ImapFlow } from 'imapflow';
import { codeOf, messageOf, QuiverError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { checkedHost, credentialsOf, type Reach } from '../../accounts/access.ts';
import type { MailAccount } from './accounts.ts';

const CONNECT_MS = 15_000;
/** How long a server may stay silent. */
export const SILENCE_MS = 60_000;

/** The server turned down the account's credentials. */
export class SignInRefused extends QuiverError {}

/** What went wrong with the server, in words for the user. A fault of any other kind is given back as it is. */
export function explained(error: unknown, { state }: MailAccount): unknown {
  if (error instanceof QuiverError || !(error instanceof Error) || error.name === 'AbortError') return error;
  const server = `${state.mail.imap.host}:${state.mail.imap.port}`;
  const code = codeOf(error) ?? '';
  const said = oneLine('responseText' in error ? String(error.responseText) : messageOf(error), 200).replace(/\.$/, '');
  const options = { cause: error };
  if ('authenticationFailed' in error && error.authenticationFailed)
    return new SignInRefused(
      `${server} refused the sign-in of ${state.login} (${said}). Check the password in Settings → Accounts; many providers want an app password.`,
      options,
    );
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code))
    return new QuiverError(
      `The certificate of ${server} cannot be trusted (${said}), so no password was sent.`,
      options,
    );
  if ('tlsFailed' in error || code.startsWith('ERR_SSL'))
    return new QuiverError(
      `No encrypted connection to ${server} could be made (${said}). Check the account's port and security.`,
      options,
    );
  if ('responseStatus' in error) return new QuiverError(`The mail server ${server} refused: ${said}.`, options);
  if (!code && (error instanceof TypeError || error instanceof RangeError)) return error;
  return new QuiverError(`The mail server ${server} cannot be reached (${said || code}). Try again later.`, options);
}

/** A new connection, signed in. */
export async function connect(account: MailAccount, reach: Reach): Promise<ImapFlow> {
  const { imap } = account.state.mail;
  const [{ ImapFlow }, auth, host] = await Promise.all([
    import('imapflow'),
    credentialsOf(account, reach),
    checkedHost(account, imap, reach),
  ]);
  const client = new ImapFlow({
    host,
    port: imap.port,
    servername: isIP(imap.host) ? undefined : imap.host,
    secure: imap.security === 'tls',
    doSTARTTLS: imap.security === 'tls' ? undefined : imap.security === 'starttls',
    tls: { rejectUnauthorized: true },
    auth,
    clientInfo: { name: 'Quiver', version: false, vendor: false, 'support-url': false },
    logger: false,
    disableAutoIdle: true,
    connectionTimeout: CONNECT_MS,
    greetingTimeout: CONNECT_MS,
    socketTimeout: SILENCE_MS,
  });
  // The command under way fails with the same error, and an idle connection is checked before its next use.
  client.on('error', () => client.close());
  try {
    await client.connect();
    return client;
  } catch (error) {
    client.close();
    throw explained(error, account);
  }
}

/** Signs in and opens the inbox, or throws a `QuiverError` that says what to change. The account need not be stored. */
export async function tryImap(account: MailAccount, reach: Reach): Promise<{ messages: number }> {
  const client = await connect(account, reach);
  try {
    return { messages: (await client.mailboxOpen('INBOX', { readOnly: true })).exists };
  } catch (error) {
    throw explained(error, account);
  } finally {
    client.close();
  }
}
