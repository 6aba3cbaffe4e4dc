/** All that mail, calendars and contacts need of accounts. */
import type { ToolContext } from '../../core/tool.ts';
import { ACCOUNT, type Account } from './account.ts';
import { davFetch } from './dav-fetch.ts';
import { addressFor, standingOf } from './guard.ts';
import { accessTokenOf } from './tokens.ts';

export const MAX_ACCOUNTS = 20;

export type Reach = Pick<ToolContext, 'data' | 'outside'>;

/** Oldest first, so the first is the default. */
export async function accountsOf({ data }: Pick<Reach, 'data'>): Promise<Account[]> {
  const accounts = await data.shelf(ACCOUNT).list({ limit: MAX_ACCOUNTS });
  return accounts.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

export type Credentials = { user: string; pass: string } | { user: string; accessToken: string };

/** To be asked for at each new connection, since a token is refreshed here. */
export async function credentialsOf(account: Account, reach: Reach): Promise<Credentials> {
  const { login: user, auth } = account.state;
  if (auth.kind === 'password') return { user, pass: reach.outside.unseal(auth.sealed) };
  return { user, accessToken: await accessTokenOf(account, reach) };
}

/**
 * The host to connect to for one of the account's servers. For an account that is not trusted it is an address that has
 * just been checked to be public, so TLS must be given the server's own name as `servername`. Throws where the server
 * has no encryption and is too far away for that.
 */
export async function checkedHost(
  { state }: Account,
  { host, port }: { host: string; port: number },
  { outside }: Reach,
): Promise<string> {
  const standing = standingOf(state.trusted, outside);
  const servers = state.mail ? [state.mail.imap, state.mail.smtp] : [];
  const encrypted = !servers.some((it) => it.host === host && it.port === port && it.security === 'none');
  return standing.trusted && encrypted ? host : addressFor({ host, port }, encrypted, standing);
}

/** A `fetch` for the account's CalDAV and CardDAV servers, which signs in, and sends its credentials nowhere else. */
export function fetchFor(account: Account, reach: Reach): typeof fetch {
  const { caldavUrl, carddavUrl, trusted } = account.state;
  const entered = [caldavUrl, carddavUrl].filter((url) => url !== undefined);
  return davFetch(entered, standingOf(trusted, reach.outside), async () => {
    const credentials = await credentialsOf(account, reach);
    return 'pass' in credentials
      ? `Basic ${Buffer.from(`${credentials.user}:${credentials.pass}`).toString('base64')}`
      : `Bearer ${credentials.accessToken}`;
  });
}
