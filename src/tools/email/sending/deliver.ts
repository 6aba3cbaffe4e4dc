import { messageOf, QuiverError } from '../../../core/errors.ts';
import type { UserData } from '../../../core/shelf.ts';
import { DOCUMENT } from '../../documents/document.ts';
import { DRAFT_TAG } from '../../documents/envelope.ts';
import { hasMail } from '../imap/accounts.ts';
import { folderFor } from '../imap/folders.ts';
import { locate, openAt } from '../imap/handle.ts';
import { type MailReach, withImap } from '../imap/pool.ts';
import { appendMessage, searchUids, setFlag } from '../imap/write.ts';
import { claim } from './attempts.ts';
import { copyDraft, trace } from './copies.ts';
import { isDraft, letterOf } from './draft.ts';
import { checkSendable, compose, contentOf, type Letter, newMessageId, recipientsOf, topicOf } from './letter.ts';
import { OutcomeUnknown, withSmtp } from './smtp.ts';

const DRAFTS_COMPARED = 50;

export interface Delivery {
  messageId: string;
  /** The addresses that the server took. */
  to: string[];
  /** What went wrong though the mail was sent. None is a reason to send it again. */
  warnings: string[];
}

async function fileInSent(reach: MailReach, { account }: Letter, messageId: string, source: Buffer): Promise<void> {
  if (!hasMail(account) || account.state.mail.filesSent) return;
  await withImap(account, reach, async (link) => {
    await link.client.mailboxOpen(await folderFor(link, 'sent'));
    // Some servers file a copy without being known for it.
    const filed = await searchUids(link, { header: { 'message-id': messageId } });
    if (filed.length === 0) await appendMessage(link, 'sent', source, ['\\Seen']);
  });
}

async function markAnswered(reach: MailReach, uid: string): Promise<void> {
  const at = await locate(reach, { uid });
  await withImap(at.account, reach, async (link) => {
    await openAt(link, at, { readOnly: false });
    await setFlag(link, [at.uid], '\\Answered', true);
  });
}

/** A model often sends a draft by writing it out again, which would leave it to be sent a second time. */
async function draftLike(letter: Letter, data: UserData): Promise<Letter['draft']> {
  const latest = await data.shelf(DOCUMENT).list({ tag: DRAFT_TAG, limit: DRAFTS_COMPARED });
  for (const draft of latest.filter(isDraft).filter(({ state }) => state.title === letter.subject)) {
    const other = await letterOf(data, draft).catch(() => undefined);
    if (other && topicOf(other) === topicOf(letter) && contentOf(other) === contentOf(letter)) return other.draft;
  }
  return undefined;
}

async function removeDraft(reach: MailReach, letter: Letter, { to, warnings }: Delivery): Promise<string | undefined> {
  const draft = letter.draft ?? (await draftLike(letter, reach.data));
  if (!draft) return undefined;
  const shelf = reach.data.shelf(DOCUMENT);
  const wasRemoved = await shelf.write(draft.id, { revision: draft.revision, state: undefined, forGood: true });
  if (!wasRemoved && (await shelf.get(draft.id)))
    return 'The draft was changed meanwhile. It was sent as approved, and the changed draft is kept.';
  await trace(reach.data, draft.id, {
    sent: { at: new Date().toISOString(), to: to.join(', '), subject: letter.subject, warnings },
  });
  return copyDraft(reach, draft.id);
}

/**
 * The one way that mail leaves, for a letter that the user has approved. `despite` is the time of an earlier attempt
 * that they have chosen to repeat.
 */
export async function deliver(letter: Letter, reach: MailReach, despite?: string): Promise<Delivery> {
  const { account, thread } = checkSendable(letter);
  const messageId = newMessageId(account);
  const { delivered, kept } = await compose(letter, messageId);
  const everyone = recipientsOf(letter).map(({ address }) => address);

  const { attempt, refused } = await withSmtp(account, reach, async (smtp) => {
    const attempt = await claim(letter, reach.data, despite);
    try {
      return { attempt, refused: await smtp.send({ from: account.state.address, to: everyone, raw: delivered }) };
    } catch (error) {
      await (error instanceof OutcomeUnknown ? attempt.record('unknown') : attempt.release());
      if (!(error instanceof OutcomeUnknown)) throw error;
      throw new QuiverError(
        `Outcome unknown: the server was given the mail but never confirmed it (${error.message}). It may have arrived, so find that out before sending it again.`,
      );
    }
  });
  await attempt.record('accepted');

  // The mail has left, so what follows is not stopped with the run.
  const after = { data: reach.data, outside: reach.outside };
  const to = everyone.filter((address) => !refused.some((it) => it.address === address));
  const warnings = [
    ...refused.map(({ address, why }) => `${address} did NOT get it: ${why}`),
    await fileInSent(after, letter, messageId, kept).then(
      () => undefined,
      (error: unknown) => `It was sent, but no copy could be put in Sent: ${messageOf(error)}`,
    ),
  ].flatMap((it) => it ?? []);
  const aboutDraft = await removeDraft(after, letter, { messageId, to, warnings });
  // The original may have been moved since, and the flag is only a courtesy.
  if (thread) await markAnswered(after, thread.uid).catch(() => undefined);
  await attempt.record('sent');
  return { messageId, to, warnings: warnings.concat(aboutDraft ?? []) };
}
