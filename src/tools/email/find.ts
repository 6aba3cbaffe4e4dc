import type { SearchObject } from 'imapflow';
import { QuiverError } from '../../core/errors.ts';
import { fileBlocked } from './block.ts';
import { accountsNamed, type MailAccount } from './imap/accounts.ts';
import { explained } from './imap/connect.ts';
import { examine, findFolder, foldersOf } from './imap/folders.ts';
import { openAt } from './imap/handle.ts';
import { type Dated, latestFirst, latestOf } from './imap/latest.ts';
import { type Link, type MailReach, withImap } from './imap/pool.ts';
import { searchUids } from './imap/write.ts';
import { notOwnNotice } from './own-notices.ts';
import { allOf, parseQuery } from './query.ts';
import { type Summary, summariesOf } from './summaries.ts';

export interface Wanted {
  account?: string;
  folder?: string;
  query?: string;
  unread?: boolean;
  /** Leaves new mail from blocked senders where it is. */
  readOnly?: boolean;
  limit: number;
  offset: number;
}

export interface Found {
  messages: Summary[];
  total: number;
  /** Accounts and folders that could not be read. */
  problems: string[];
  /** How many new messages from blocked senders went to Junk. */
  filed: number;
}

interface Source {
  account: MailAccount;
  folder: string;
  validity: string;
}

type Hit = Dated & { source: Source };

/** The folders to look in, such that no message is found twice. */
async function scopeOf(link: Link, { folder, query }: Wanted): Promise<{ path: string; only?: SearchObject }[]> {
  if (folder?.trim() || query === undefined) return [await findFolder(link, folder)];
  const folders = await foldersOf(link);
  const all = folders.find(({ role }) => role === 'all');
  if (!all || !link.client.capabilities.has('X-GM-EXT-1'))
    return folders.filter(({ role }) => role !== 'all' && role !== 'flagged');
  // Gmail's other folders are labels on what is in All Mail.
  const apart = folders.filter(({ role }) => role === 'inbox' || role === 'junk' || role === 'trash');
  return [...apart, { path: all.path, only: { gmraw: '-in:inbox' } }];
}

async function hitsIn(link: Link, wanted: Wanted, criteria: SearchObject[], found: Found): Promise<Hit[]> {
  const { account, client } = link;
  const scope = await scopeOf(link, wanted);
  const note = (what: string, error: unknown): void => {
    const fault = explained(error, account);
    if (!client.usable || !(fault instanceof QuiverError)) throw fault;
    found.problems.push(`${what}: ${fault.message}`);
  };
  if (!wanted.readOnly && scope.some(({ path }) => path === 'INBOX')) {
    const filed = await fileBlocked(link).catch((error) => note('Mail from blocked senders was not filed', error));
    found.filed += filed ?? 0;
  }
  let hits: Hit[] = [];
  for (const { path, only } of scope) {
    try {
      const box = await examine(link, path);
      const uids = box.exists === 0 ? [] : await searchUids(link, { ...allOf(criteria), ...only });
      const source = { account, folder: box.path, validity: String(box.uidValidity) };
      const latest = await latestOf(link, uids, wanted.offset + wanted.limit);
      hits = hits.concat(latest.map((it) => ({ ...it, source })));
      found.total += uids.length;
    } catch (error) {
      if (scope.length === 1) throw error;
      note(`"${path}" was not searched`, error);
    }
  }
  return hits;
}

async function summarise(reach: MailReach, hits: Hit[]): Promise<Summary[]> {
  const bySource = new Map<Source, Map<number, Summary>>();
  for (const source of new Set(hits.map((hit) => hit.source))) {
    const uids = hits.flatMap((hit) => (hit.source === source ? hit.uid : []));
    await withImap(source.account, reach, async (link) => {
      bySource.set(source, await summariesOf(link, await openAt(link, source, { readOnly: true }), uids));
    });
  }
  return hits.flatMap(({ source, uid }) => bySource.get(source)?.get(uid) ?? []);
}

/** Lists the inbox or `folder`, or with `query` searches every folder; in `account`, or else in all. Latest first. */
export async function findMail(reach: MailReach, wanted: Wanted): Promise<Found> {
  const accounts = await accountsNamed(reach, wanted.account);
  const criteria = wanted.query === undefined ? [] : parseQuery(wanted.query);
  if (wanted.unread) criteria.push({ seen: false });
  const found: Found = { messages: [], total: 0, problems: [], filed: 0 };
  const results = await Promise.allSettled(
    accounts.map((account) => {
      const others = reach.outside.surface === 'scheduler' ? [notOwnNotice(account.state.address)] : [];
      return withImap(account, reach, (link) => hitsIn(link, wanted, [...criteria, ...others], found));
    }),
  );
  for (const [index, result] of results.entries()) {
    if (result.status === 'fulfilled') continue;
    if (accounts.length === 1 || !(result.reason instanceof QuiverError)) throw result.reason;
    found.problems.push(`The account "${accounts[index]?.state.name}" was left out: ${result.reason.message}`);
  }
  if (results.every(({ status }) => status === 'rejected')) throw new QuiverError(found.problems.join('\n'));
  const hits = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])).sort(latestFirst);
  return { ...found, messages: await summarise(reach, hits.slice(wanted.offset, wanted.offset + wanted.limit)) };
}
