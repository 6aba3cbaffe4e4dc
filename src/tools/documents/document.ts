import * as z from 'zod';
import type { Item, ItemKind, Shelf } from '../../core/shelf.ts';
import { DRAFT_TAG, Envelope } from './envelope.ts';

export const MAX_CONTENT_CHARS = 1_000_000;
export const MAX_SUGGESTIONS = 200;

export const Suggestion = z.object({ id: z.string(), find: z.string(), replace: z.string(), reason: z.string() });
export type Suggestion = z.infer<typeof Suggestion>;

const Document = z.object({
  title: z.string(),
  language: z.string(),
  content: z.string(),
  /** Grows whenever `content` changes, and at no other time. */
  version: z.number(),
  /** Those that the user has yet to accept or reject. */
  suggestions: z.array(Suggestion),
  envelope: Envelope.optional(),
  /** It was made of strangers' text, as a research report is. No edit takes this away. */
  outside: z.boolean().optional(),
});
export type Document = z.infer<typeof Document>;
export type DocumentItem = Item<Document>;
export type Documents = Shelf<Document>;

export const DOCUMENT: ItemKind<Document> = {
  name: 'document',
  State: Document,
  title: ({ title }) => title || '(no subject)',
  tags: ({ envelope }) => (envelope ? [DRAFT_TAG] : []),
  text: ({ title, content }) => `${title}\n${content}`,
};

export const Title = z
  .string()
  .max(300)
  .refine((title) => title.trim() !== '', { error: 'must not be empty' });
export const Content = z.string().max(MAX_CONTENT_CHARS);
export const Language = z.string().max(40);
