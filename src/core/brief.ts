import * as z from 'zod';
import { ItemRef } from './item.ts';
import { Mark } from './mark.ts';

/** Something that a family tells the model unasked, beside the user's message. It stays there. */
export const Brief = z.object({
  /** May be empty, for a brief that only keeps tools offered. */
  text: z.string(),
  /** What it is about. */
  items: z.array(ItemRef),
  /** A brief is never a stranger's text, since the model is meant to heed it. */
  marks: z.array(Mark.extract(['private'])).optional(),
  /** Offered for the whole turn, whatever the request. */
  tools: z.array(z.string()).optional(),
});
export type Brief = z.infer<typeof Brief>;
