import type { Email } from 'postal-mime';
import { head } from '../../../core/text.ts';
import { foldersOf, withRole } from '../imap/folders.ts';
import { type Message, parseMessage } from '../imap/message.ts';
import { type MailReach, withImap } from '../imap/pool.ts';
import { searchUids } from '../imap/write.ts';
import { formatPeople } from './recipients.ts';
import { idsIn, peopleIn, referencesOf } from './reply.ts';

const EARLIER_MESSAGES = 4;
/** Enough for the text, which comes before any attachment. */
const EARLIER_BYTES = 200_000;

/** Those of the last few that `message` refers to which are in its folder, in Sent or in the archive. Oldest first. */
async function earlierOf({ account, folder, email }: Message, reach: MailReach): Promise<Email[]> {
  const [own] = idsIn(email.messageId);
  const ids = referencesOf(email)
    .filter((id) => id !== own)
    .slice(-EARLIER_MESSAGES);
  if (ids.length === 0) return [];
  const sources = new Map<string, Buffer>();
  await withImap(account, reach, async (link) => {
    const folders = await foldersOf(link);
    const filed = (['sent', 'archive'] as const).flatMap((role) => withRole(folders, role)?.path ?? []);
    for (const path of new Set([folder, ...filed])) {
      await link.client.mailboxOpen(path, { readOnly: true });
      for (const id of ids.filter((it) => !sources.has(it))) {
        const [uid] = await searchUids(link, { header: { 'message-id': id } });
        const query = { source: { maxLength: EARLIER_BYTES } };
        const [found] = uid ? await link.client.fetchAll([uid], query, { uid: true }) : [];
        if (found?.source) sources.set(id, found.source);
      }
    }
  });
  return Promise.all(ids.flatMap((id) => sources.get(id) ?? []).map(parseMessage));
}

/** The conversation up to `message`, in about `chars` characters, of which the message itself gets at least half. */
export async function threadText(message: Message, chars: number, reach: MailReach): Promise<string> {
  const [{ bodyText }, earlier] = await Promise.all([import('../html-text.ts'), earlierOf(message, reach)]);
  const show = (email: Email, room: number): string =>
    head(
      `From: ${formatPeople(peopleIn(email.from))}\nSubject: ${email.subject ?? ''}\n\n${bodyText(email, { links: false })}`,
      Math.floor(room),
    );
  const before = earlier.map((email) => `${show(email, chars / 2 / earlier.length)}\n\n---\n\n`).join('');
  return before + show(message.email, chars - before.length);
}
