import * as z from 'zod';

/** Names a note, a document or the like, for a surface to link to. `kind` is an `ItemKind`'s name, or `chat`. */
export const ItemRef = z.object({
  kind: z.string(),
  id: z.string(),
  title: z.string(),
  /** Set where the model was shown the item's content: the version that it saw. */
  version: z.number().optional(),
});
export type ItemRef = z.infer<typeof ItemRef>;
