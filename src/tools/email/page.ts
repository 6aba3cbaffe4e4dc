/** What the Mail page is given. */
import { type Attachment, attachmentsOf, chooseAttachment } from './attachments.ts';
import { changeMail, type Outcome, type Request } from './change.ts';
import { type Heading, headingOf, type Person, peopleIn } from './heading.ts';
import { bodyText } from './html-text.ts';
import { chooseAccount } from './imap/accounts.ts';
import { type Folder, foldersOf } from './imap/folders.ts';
import { locateAll } from './imap/handle.ts';
import { fetchMessage } from './imap/message.ts';
import { type MailReach, withImap } from './imap/pool.ts';

interface Shown extends Heading {
  cc: Person[];
  replyTo: Person[];
  text: string;
  html?: string;
  blockedImages: number;
  attachments: { index: number; name: string; type: string; bytes: number }[];
}

export const folders = async (reach: MailReach, account: string | undefined): Promise<Folder[]> =>
  withImap(await chooseAccount(reach, account), reach, (link) => foldersOf(link, { counts: true }));

export async function message(reach: MailReach, uid: string): Promise<Shown> {
  const found = await fetchMessage(reach, { uid });
  const { email } = found;
  const attachments = attachmentsOf(email);
  return {
    ...headingOf(found),
    cc: peopleIn(email.cc),
    replyTo: peopleIn(email.replyTo),
    text: bodyText(email),
    blockedImages: 0,
    ...(email.html ? (await import('./sanitise.ts')).sanitise(email.html, attachments) : undefined),
    attachments: attachments.map(({ index, name, type, content }) => ({ index, name, type, bytes: content.length })),
  };
}

export const attachment = async (reach: MailReach, uid: string, index: string): Promise<Attachment> =>
  chooseAttachment(attachmentsOf((await fetchMessage(reach, { uid })).email), index);

export async function change(
  reach: MailReach,
  { ids, ...request }: Request & { ids: string[] },
): Promise<{ changed: Outcome[]; problems: string[] }> {
  const { outcomes, problems } = await changeMail(reach, await locateAll(reach, ids, {}), request);
  return { changed: outcomes, problems: problems.map(({ message }) => message) };
}
