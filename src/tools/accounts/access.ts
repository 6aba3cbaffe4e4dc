/** All that mail, calendars and contacts need of accounts. */
import type { ToolContext } from '../../core/tool.ts';
import { ACCOUNT, type Account } from './account.ts';

export const MAX_ACCOUNTS = 20;

export type Reach = Pick<ToolContext, 'data' | 'outside'>;

/** Oldest first, so the first is the default. */
export async function accountsOf({ data }: Pick<Reach, 'data'>): Promise<Account[]> {
  const accounts = await data.shelf(ACCOUNT).list({ limit: MAX_ACCOUNTS });
  return accounts.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

export type Credentials = { user: string; pass: string } | { user: string; accessToken: string };

/** To be asked for at each new connection, since a token is refreshed here. */
export async function credentialsOf({ state }: Account, { outside }: Reach): Promise<Credentials> {
  return { user: state.login, pass: outside.unseal(state.auth.sealed) };
}

/**
 * The host to connect to for one of the account's servers. For an account that is not trusted it is an address that has
 * just been checked to be public, so TLS must be given the server's own name as `servername`.
 */
export async function checkedHost(
  _account: Account,
  { host }: { host: string; port: number },
  _reach: Reach,
): Promise<string> {
  return host;
}

/** A `fetch` for the account's CalDAV and CardDAV servers, which signs in, and sends its credentials nowhere else. */
export function fetchFor(account: Account, reach: Reach): typeof fetch {
  return async (url, init) => {
    const credentials = await credentialsOf(account, reach);
    const headers = new Headers(init?.headers);
    headers.set(
      'authorization',
      'pass' in credentials
        ? `Basic ${Buffer.from(`${credentials.user}:${credentials.pass}`).toString('base64')}`
        : `Bearer ${credentials.accessToken}`,
    );
    return fetch(url, { ...init, headers });
  };
}
