import * as z from 'zod';
import { ItemRef } from './item.ts';
import type { Surface } from './surface.ts';

/** Where a user can be reached. Each leads only to that user. */
export const Destination = z.enum(['app', 'telegram', 'email', 'ntfy']);
export type Destination = z.infer<typeof Destination>;

export const destinationOf = (surface: Surface): Destination => (surface === 'telegram' ? 'telegram' : 'app');

/** Something that a user is told while they may be away. A stored format. */
export const Notice = z.object({
  /** A notice is delivered once for its key, however often it is given. */
  key: z.string(),
  kind: z.enum(['result', 'reminder', 'question', 'problem']),
  title: z.string(),
  /** Markdown, which a model may have written. */
  text: z.string(),
  /** The session that a reply continues. */
  sessionId: z.string().optional(),
  /** The `seq` of the question that waits there. */
  question: z.number().optional(),
  item: ItemRef.optional(),
});
export type Notice = z.infer<typeof Notice>;
