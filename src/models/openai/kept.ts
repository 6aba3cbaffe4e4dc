import * as z from 'zod';

export const Fields = z.record(z.string(), z.unknown());
export type Fields = z.infer<typeof Fields>;

/** What goes back to a provider with one of its replies. */
export const Kept = z.object({
  /** Where the reasoning arrived. Mistral puts it among the parts of `content`. */
  field: z.enum(['reasoning_content', 'reasoning', 'content']).optional(),
  /** OpenRouter's `reasoning_details`. */
  details: z.array(Fields).optional(),
  /** For each native call in order, the provider's id and its opaque fields. */
  calls: z.array(z.object({ id: z.string(), opaque: Fields })).optional(),
});
export type Kept = z.infer<typeof Kept>;
