import type { Account } from './account.ts';

/** All that may be shown of an account: nothing sealed. */
export function summaryOf({ id, revision, state }: Account) {
  const { name, address, displayName, login, auth, mail, caldavUrl, carddavUrl, problem } = state;
  const oauthProvider = auth.kind === 'oauth' ? auth.provider : undefined;
  return { id, revision, name, address, displayName, login, oauthProvider, ...mail, caldavUrl, carddavUrl, problem };
}
