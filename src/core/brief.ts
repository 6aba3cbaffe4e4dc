import * as z from 'zod';
import { ItemRef } from './item.ts';
import { Mark } from './mark.ts';

/** Something that a family tells the model unasked, beside the user's message. It stays there. */
export const Brief = z.object({
  /** May be empty, for a brief that only keeps tools offered. */
  text: z.string(),
  /** What it is about. */
  items: z.array(ItemRef),
  /** The model is meant to heed a brief, so `outside` is only for a stranger's few words, such as a mail's subject. */
  marks: z.array(Mark).optional(),
  /** Offered for the whole turn, whatever the request. */
  tools: z.array(z.string()).optional(),
});
export type Brief = z.infer<typeof Brief>;
