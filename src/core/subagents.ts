import * as z from 'zod';

export const SubagentSettings = z.strictObject({});
export type SubagentSettings = z.infer<typeof SubagentSettings>;
