import type { MailboxObject, MessageStructureObject as Part } from 'imapflow';
import { oneLine } from '../../core/text.ts';
import { dateOf, type Heading, personOf, stateOf } from './heading.ts';
import { bodyText } from './html-text.ts';
import { handlesIn } from './imap/handle.ts';
import { fetchUids } from './imap/latest.ts';
import { parseMessage } from './imap/message.ts';
import type { Link } from './imap/pool.ts';

const SNIPPET_CHARS = 140;
/** HTML often starts with pages of style. */
const SNIPPET_BYTES = new Map([
  ['text/plain', 2000],
  ['text/html', 24_000],
]);

export type Summary = Heading & { snippet: string; hasAttachments: boolean };

const leavesOf = (part: Part | undefined): Part[] =>
  part?.type.startsWith('multipart/') ? (part.childNodes ?? []).flatMap(leavesOf) : part ? [part] : [];

const isBody = ({ type, disposition }: Part): boolean => SNIPPET_BYTES.has(type) && disposition !== 'attachment';
const isAttachment = (part: Part): boolean =>
  part.disposition === 'attachment' || !(isBody(part) || (part.id && part.type.startsWith('image/')));

async function snippetOf({ type, parameters, encoding = '8bit' }: Part, start: Buffer): Promise<string> {
  const headers = `Content-Type: ${type}; charset="${oneLine(parameters?.charset ?? 'utf-8', 40)}"\r\nContent-Transfer-Encoding: ${oneLine(encoding, 40)}\r\n\r\n`;
  const text = bodyText(await parseMessage(Buffer.concat([Buffer.from(headers), start])), { links: false });
  return oneLine(text.replace(/^>.*/gm, ''), SNIPPET_CHARS);
}

/** One command for all the messages whose text is in the same place. */
async function snippetsOf(link: Link, parts: Map<number, Part>): Promise<Map<number, string>> {
  const groups = new Map<string, { key: string; maxLength: number | undefined; uids: number[] }>();
  for (const [uid, { part: key = '1', type }] of parts) {
    const group = groups.get(key + type) ?? { key, maxLength: SNIPPET_BYTES.get(type), uids: [] };
    groups.set(key + type, group);
    group.uids.push(uid);
  }
  const snippets = new Map<number, string>();
  for (const { uids, ...wanted } of groups.values()) {
    for (const { uid, bodyParts } of await fetchUids(link, uids, { bodyParts: [wanted] })) {
      const [part, start] = [parts.get(uid), bodyParts?.get(wanted.key)];
      if (part && start) snippets.set(uid, await snippetOf(part, start));
    }
  }
  return snippets;
}

/** By UID, of messages in the open folder. */
export async function summariesOf(link: Link, box: MailboxObject, uids: number[]): Promise<Map<number, Summary>> {
  const handleOf = await handlesIn(link, box);
  const fetched = await fetchUids(link, uids, { envelope: true, flags: true, internalDate: true, bodyStructure: true });
  const parts = new Map<number, Part>();
  for (const { uid, bodyStructure } of fetched) {
    const body = leavesOf(bodyStructure).find(isBody);
    if (body) parts.set(uid, body);
  }
  const snippets = await snippetsOf(link, parts);
  return new Map(
    fetched.map(({ uid, envelope, flags, internalDate, bodyStructure }) => [
      uid,
      {
        id: handleOf(uid),
        account: link.account.id,
        folder: box.path,
        from: personOf(envelope?.from?.[0]),
        to: (envelope?.to ?? []).filter(({ address }) => address).map(personOf),
        subject: oneLine(envelope?.subject ?? '', 1000),
        date: dateOf(envelope?.date, internalDate),
        ...stateOf(flags),
        snippet: snippets.get(uid) ?? '',
        hasAttachments: leavesOf(bodyStructure).some(isAttachment),
      },
    ]),
  );
}
