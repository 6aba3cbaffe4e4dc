import type { FetchMessageObject } from 'imapflow';
import * as z from 'zod';
import { oneLine, plural } from '../../core/text.ts';
import { shownSubject } from './heading.ts';
import { isoTime } from './imap/message.ts';

/** What tells a message from others wherever it is, since each move gives it a new UID. */
const Trace = z.object({ messageId: z.string(), received: z.string(), subject: z.string(), size: z.number() });
export type Trace = z.infer<typeof Trace>;

export const TRACE_FIELDS = { envelope: true, internalDate: true, size: true, flags: true };

export const traceOf = ({ envelope, internalDate, size = 0 }: FetchMessageObject): Trace => ({
  messageId: oneLine(envelope?.messageId ?? '', 1000),
  received: isoTime(internalDate),
  subject: oneLine(envelope?.subject ?? '', 150),
  size,
});

const Changed = z.object({ account: z.string(), folder: z.string(), messages: z.array(Trace) });

/** A stored format. `uids` and `firstUid` say where to look first. */
export const MailStep = z.discriminatedUnion('mail', [
  Changed.extend({ mail: z.literal('move'), to: z.string(), firstUid: z.number().optional() }),
  Changed.extend({ mail: z.literal('flag'), flag: z.string(), on: z.boolean(), uids: z.array(z.number()) }),
]);
export type MailStep = z.infer<typeof MailStep>;

export const labelOf = (messages: { subject: string }[]): string =>
  messages.length === 1 ? `mail "${shownSubject(messages[0]?.subject, 80)}"` : plural(messages.length, 'mail');
