import { QuiverError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { addressOf, discover } from '../dav/discover.ts';
import { tryImap } from '../email/imap/connect.ts';
import { trySmtp } from '../email/sending/smtp.ts';
import type { Reach } from './access.ts';
import type { Account, AccountState } from './account.ts';

/** A sync may wait for minutes, but someone is watching a trial. */
const DAV_MS = 30_000;

export interface Check {
  protocol: 'OAuth2' | 'IMAP' | 'SMTP' | 'CalDAV' | 'CardDAV';
  ok: boolean;
  /** What was found, or what is wrong. */
  detail: string;
}

export async function check(protocol: Check['protocol'], attempt: Promise<string>): Promise<Check> {
  try {
    return { protocol, ok: true, detail: await attempt };
  } catch (error) {
    if (!(error instanceof QuiverError)) throw error;
    return { protocol, ok: false, detail: error.message };
  }
}

async function tryDav(protocol: 'caldav' | 'carddav', noun: string, account: Account, reach: Reach): Promise<string> {
  const signal = AbortSignal.timeout(DAV_MS);
  const found = await discover(protocol, account, reach, signal).catch((error) => {
    const { host } = new URL(addressOf(protocol, account) ?? '');
    throw signal.aborted ? new QuiverError(`${host} did not answer within ${DAV_MS / 1000} s.`) : error;
  });
  return plural(found.length, noun);
}

/** Signs in to each of the account's servers. Nothing is sent, changed or stored. */
export function tryOut(state: AccountState, reach: Reach): Promise<Check[]> {
  const account = { id: '', state, revision: 0, createdAt: '', updatedAt: '' };
  const { mail, caldavUrl, carddavUrl } = state;
  const checks: Promise<Check>[] = [];
  if (mail) {
    const inbox = tryImap({ ...account, state: { ...state, mail } }, reach);
    const received = inbox.then(({ messages }) => `${plural(messages, 'message')} in the inbox`);
    const sent = trySmtp(account, reach).then(() => 'ready to send');
    checks.push(check('IMAP', received), check('SMTP', sent));
  }
  if (caldavUrl) checks.push(check('CalDAV', tryDav('caldav', 'calendar', account, reach)));
  if (carddavUrl) checks.push(check('CardDAV', tryDav('carddav', 'address book', account, reach)));
  return Promise.all(checks);
}

export const passed = (checks: Check[]): boolean => checks.every(({ ok }) => ok);
