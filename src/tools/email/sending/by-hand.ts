/** What users do to a draft themselves, on any surface. Nothing asks, since it is their own doing. */
import { DOCUMENT } from '../../documents/document.ts';
import { deleteItem } from '../../items/change.ts';
import { chooseAccount } from '../imap/accounts.ts';
import { fetchMessage } from '../imap/message.ts';
import type { MailReach } from '../imap/pool.ts';
import { copyDraft, copyDraftSoon, trace } from './copies.ts';
import { type Delivery, deliver } from './deliver.ts';
import { checkRevision, createDraft, type Draft, type Fields, getDraft, letterOf } from './draft.ts';
import type { Letter } from './letter.ts';
import { parsePeople } from './recipients.ts';
import { replyTo } from './reply.ts';

interface Start extends Partial<Fields> {
  body?: string;
  /** The uid of the message to answer. */
  replyTo?: string;
  replyAll?: boolean;
}

async function letterFor(reach: MailReach, start: Start): Promise<Letter> {
  const { to = '', cc = '', bcc = '', subject = '', body = '', replyTo: uid, replyAll: all = false } = start;
  if (uid) return { ...(await replyTo(await fetchMessage(reach, { uid }), { all }, reach)), body };
  const account = await chooseAccount(reach, start.account);
  return { account, to: parsePeople(to), cc: parsePeople(cc), bcc: parsePeople(bcc), subject, body, attachments: [] };
}

export async function startDraft(reach: MailReach, start: Start): Promise<Draft> {
  const { id } = await createDraft(reach.data, await letterFor(reach, start));
  copyDraftSoon(reach, id);
  return getDraft(reach.data, id);
}

/** Sends the `revision` that the user was shown, or nothing. */
export async function sendDraft(
  reach: MailReach,
  id: string,
  { revision, despite }: { revision: number; despite?: string },
): Promise<Delivery> {
  const draft = checkRevision(await getDraft(reach.data, id), revision);
  return deliver(await letterOf(reach.data, draft), reach, despite);
}

/** Gives a warning where the copy in Drafts stays. */
export async function discardDraft(reach: MailReach, id: string): Promise<string | undefined> {
  await getDraft(reach.data, id);
  await trace(reach.data, id, {});
  await deleteItem(reach.data.shelf(DOCUMENT), id);
  return copyDraft(reach, id);
}
