import * as z from 'zod';

/** The way in by which a run or a call came. */
export const Surface = z.enum(['terminal', 'web', 'telegram', 'mcp', 'scheduler']);
export type Surface = z.infer<typeof Surface>;
