import * as z from 'zod';

/** Something that a call changed. A move is a deletion and a creation. */
export const Change = z.object({
  kind: z.literal('file'),
  action: z.enum(['created', 'modified', 'deleted']),
  /** Real and absolute. */
  path: z.string(),
  /** The hunks of a unified diff, without file headers; bounded in size. */
  diff: z.string(),
});
export type Change = z.infer<typeof Change>;
