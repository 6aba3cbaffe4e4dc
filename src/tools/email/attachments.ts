import { extname } from 'node:path';
import type { Email } from 'postal-mime';
import { NotFound, UsageError } from '../../core/errors.ts';
import { byteSize, folded, head, oneLine } from '../../core/text.ts';

/** At three bytes each, within the 255 that file systems allow. */
const MAX_STEM_UNITS = 70;
const MAX_NAMED = 30;
const EXTENSIONS = new Map([
  ['text/calendar', '.ics'],
  ['application/ics', '.ics'],
  ['message/rfc822', '.eml'],
  ['message/delivery-status', '.txt'],
  ['text/rfc822-headers', '.txt'],
  ['text/plain', '.txt'],
  ['text/html', '.html'],
  ['application/pdf', '.pdf'],
  ['image/png', '.png'],
  ['image/jpeg', '.jpg'],
  ['image/gif', '.gif'],
]);

export interface Attachment {
  /** From 1. */
  index: number;
  /** Safe as the name of a file. */
  name: string;
  type: string;
  content: Buffer<ArrayBuffer>;
  /** What the message's HTML calls it. */
  contentId: string | undefined;
}

/** One visible name on any system: no path, no hidden file, no option, and nothing that reverses how it reads. */
export function safeName(given: string): string {
  const name = (given.split(/[/\\]/).at(-1) ?? '')
    .normalize('NFC')
    .replace(/[\p{Cf}\p{Cs}]/gu, '')
    .replace(/[\p{Cc}<>:"|?*$`]/gu, '_')
    .replace(/\s+/g, ' ')
    .replace(/^[-.~ ]+/, '');
  const extension = /^\.[a-z\d]{1,12}$/i.test(extname(name)) ? extname(name) : '';
  const stem = head(name.slice(0, name.length - extension.length), MAX_STEM_UNITS).replace(/[. ]+$/, '');
  return stem.replace(/^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i, '_') + extension;
}

export const attachmentsOf = ({ attachments }: Email): Attachment[] =>
  attachments.map(({ filename, mimeType, content, contentId }, at) => ({
    index: at + 1,
    name: safeName(filename ?? '') || `attachment-${at + 1}${EXTENSIONS.get(mimeType) ?? ''}`,
    type: oneLine(mimeType, 100),
    content: Buffer.from(typeof content === 'string' ? Buffer.from(content) : new Uint8Array(content)),
    contentId: contentId?.replace(/^<|>$/g, ''),
  }));

export function shownAttachments(all: Attachment[]): string {
  const shown = all.slice(0, MAX_NAMED).map(({ index, name, type, content }) => {
    const kind = EXTENSIONS.get(type) === '.ics' ? 'calendar event' : type;
    return `${index}. ${name} (${kind}, ${byteSize(content.length)})`;
  });
  return [...shown, ...(all.length > MAX_NAMED ? [`and others, up to number ${all.length}`] : [])].join('; ');
}

/** By name or number. Only a sole attachment needs neither. */
export function chooseAttachment(all: Attachment[], named = ''): Attachment {
  if (all.length === 0) throw new NotFound('That message has no attachments.');
  const wanted = named.trim();
  const numbered = all.filter(({ index }) => !wanted || String(index) === wanted);
  const [first, second] =
    numbered.length > 0 ? numbered : all.filter(({ name }) => folded(name) === folded(safeName(wanted)));
  if (first && !second) return first;
  if (first) throw new UsageError(`Say which, with its number as "attachment": ${shownAttachments(all)}.`);
  throw new NotFound(`There is no attachment "${oneLine(wanted, 80)}". The message has: ${shownAttachments(all)}.`);
}
