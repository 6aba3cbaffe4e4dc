import * as z from 'zod';

/** What makes a document a draft of a mail, whose subject is its title. A stored format. */
export const Envelope = z.object({
  /** The id of the account that sends it. */
  account: z.string(),
  /** As typed. They are checked when it is sent. */
  to: z.string(),
  cc: z.string(),
  bcc: z.string(),
  /** Each is a part of the document, under `key`. */
  attachments: z.array(z.object({ key: z.string(), name: z.string(), bytes: z.number() })),
  /** The mail that it answers. */
  thread: z.object({ uid: z.string(), inReplyTo: z.string().optional(), references: z.array(z.string()) }).optional(),
});
export type Envelope = z.infer<typeof Envelope>;

export const DRAFT_TAG = 'draft';
