import * as z from 'zod';

/** `outside`: a stranger may have written it. `private`: it is the user's own. */
export const Mark = z.enum(['outside', 'private']);
export type Mark = z.infer<typeof Mark>;
