import type { FetchMessageObject } from 'imapflow';
import { Conflict, QuiverError } from '../../core/errors.ts';
import type { Actor } from '../items/change.ts';
import { DONE, type Person, personOf } from './heading.ts';
import { type FilingRole, folderFor, foldersOf, withRole } from './imap/folders.ts';
import { gone, handleOf, handlesIn, type Located, openAt } from './imap/handle.ts';
import { chunks, fetchUids } from './imap/latest.ts';
import { type Link, type MailReach, withImap } from './imap/pool.ts';
import { expunge, moveTo, setFlag } from './imap/write.ts';
import type { Action } from './input.ts';
import { type MailStep, TRACE_FIELDS, traceOf } from './steps.ts';

const OPERATIONS: Record<Action, { to: FilingRole | 'inbox' } | { flag: string; on: boolean }> = {
  archive: { to: 'archive' },
  unarchive: { to: 'inbox' },
  delete: { to: 'trash' },
  junk: { to: 'junk' },
  mark_read: { flag: '\\Seen', on: true },
  mark_unread: { flag: '\\Seen', on: false },
  flag: { flag: '\\Flagged', on: true },
  unflag: { flag: '\\Flagged', on: false },
  done: { flag: DONE, on: true },
  undone: { flag: DONE, on: false },
};

export interface Outcome {
  id: string;
  /** What it goes by now, unless it is gone or the server does not tell. */
  newId: string | undefined;
  /** Where it is now. */
  folder: string;
  subject: string;
  from: Person;
  how: 'moved' | 'marked' | 'erased' | 'already';
}

export interface Request {
  action: Action;
  /** Lets `delete` erase what is in Trash. */
  forGood?: boolean;
  actor?: Actor;
}

export interface Report {
  outcomes: Outcome[];
  problems: QuiverError[];
}

/** Messages of one folder, few enough for one command. */
export type Batch = Omit<Located, 'uid'> & { uids: number[] };

export function batchesOf(messages: Located[]): Batch[] {
  const batches = new Map<string, Batch>();
  for (const { uid, ...place } of messages) {
    const key = JSON.stringify([place.account.id, place.folder, place.validity]);
    const batch = batches.get(key) ?? { ...place, uids: [] };
    batches.set(key, batch);
    if (!batch.uids.includes(uid)) batch.uids.push(uid);
  }
  return [...batches.values()].flatMap((batch) => chunks(batch.uids).map((uids) => ({ ...batch, uids })));
}

export const isTrash = async (link: Link, folder: string): Promise<boolean> =>
  withRole(await foldersOf(link), 'trash')?.path === folder;

/** Opens the batch's folder, and gives those of its messages that are still there. */
export async function messagesOf(
  link: Link,
  batch: Batch,
  options: { readOnly: boolean },
): Promise<FetchMessageObject[]> {
  await openAt(link, batch, options);
  return (await fetchUids(link, batch.uids, TRACE_FIELDS)).filter(({ flags }) => !flags?.has('\\Deleted'));
}

export async function changeBatch(link: Link, batch: Batch, { action, forGood, actor }: Request): Promise<Outcome[]> {
  const { account, folder } = batch;
  const messages = await messagesOf(link, batch, { readOnly: false });
  if (messages.length === 0) return [];
  const uids = messages.map(({ uid }) => uid);
  const outcomes = (of: (uid: number) => Pick<Outcome, 'how'> & Partial<Outcome>): Outcome[] =>
    messages.map(({ uid, envelope }) => {
      const id = handleOf({ ...batch, uid });
      return {
        id,
        newId: id,
        folder,
        subject: envelope?.subject ?? '',
        from: personOf(envelope?.from?.[0]),
        ...of(uid),
      };
    });
  const remember = async (step: MailStep): Promise<void> => actor?.remember(step);
  const place = { account: account.id, folder };

  const operation = OPERATIONS[action];
  if ('flag' in operation) {
    const differing = messages.filter(({ flags }) => (flags?.has(operation.flag) ?? false) !== operation.on);
    const changed = differing.map(({ uid }) => uid);
    if (changed.length > 0)
      await remember({ mail: 'flag', ...place, ...operation, uids: changed, messages: differing.map(traceOf) });
    await setFlag(link, changed, operation.flag, operation.on);
    return outcomes((uid) => ({ how: changed.includes(uid) ? 'marked' : 'already' }));
  }

  const to = operation.to === 'inbox' ? 'INBOX' : await folderFor(link, operation.to);
  if (to === folder) {
    if (action !== 'delete') return outcomes(() => ({ how: 'already' }));
    if (!forGood) throw new Conflict(`This mail is already in "${folder}", and deleting it there is for good.`);
    await expunge(link, uids);
    return outcomes(() => ({ how: 'erased', newId: undefined }));
  }
  const status = actor && (await link.client.status(to, { uidNext: true }));
  const firstUid = status ? status.uidNext : undefined;
  await remember({ mail: 'move', ...place, to, firstUid, messages: messages.map(traceOf) });
  const { uidMap, uidValidity } = await moveTo(link, uids, to);
  const newHandle = uidValidity ? await handlesIn(link, { path: to, uidValidity }) : undefined;
  return outcomes((uid) => {
    const newUid = uidMap?.get(uid);
    return { how: 'moved', folder: to, newId: newUid ? newHandle?.(newUid) : undefined };
  });
}

/** Does what it can and says what it could not. Throws where it could do nothing at all. */
export async function changeMail(reach: MailReach, messages: Located[], request: Request): Promise<Report> {
  const report: Report = { outcomes: [], problems: [] };
  for (const batch of batchesOf(messages)) {
    try {
      const outcomes = await withImap(batch.account, reach, (link) => changeBatch(link, batch, request));
      const done = new Set(outcomes.map(({ id }) => id));
      const missing = batch.uids.map((uid) => ({ ...batch, uid })).filter((at) => !done.has(handleOf(at)));
      report.outcomes.push(...outcomes);
      report.problems.push(...missing.map(gone));
    } catch (error) {
      if (!(error instanceof QuiverError)) throw error;
      report.problems.push(error);
    }
  }
  if (report.outcomes.length === 0 && report.problems[0]) throw report.problems[0];
  return report;
}
