import * as z from 'zod';

/** A page that an answer may rest on. `read`: its content was fetched, where a search hit gives only a snippet. */
export const Source = z.object({ url: z.string(), title: z.string(), read: z.boolean() });
export type Source = z.infer<typeof Source>;
