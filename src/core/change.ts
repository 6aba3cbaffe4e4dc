import * as z from 'zod';

/** Something that a call changed. A move is a deletion and a creation. */
export const Change = z.object({
  /** `file`, or what else a family keeps. */
  kind: z.string(),
  /** Of anything but a file. */
  id: z.string().optional(),
  action: z.enum(['created', 'modified', 'deleted']),
  /** A file's real and absolute path, or the name of anything else. */
  path: z.string(),
  /** The hunks of a unified diff, without file headers; bounded in size. */
  diff: z.string(),
});
export type Change = z.infer<typeof Change>;
