import * as z from 'zod';

/** A tool as its server lists it. Only a missing name makes one unusable. */
export const Listed = z.object({
  name: z.string().min(1),
  title: z.string().optional().catch(undefined),
  description: z.string().optional().catch(undefined),
  inputSchema: z.record(z.string(), z.unknown()).catch({}),
  execution: z.object({ taskSupport: z.string().optional() }).optional().catch(undefined),
  annotations: z.object({ readOnlyHint: z.boolean().optional() }).optional().catch(undefined),
});
export type Listed = z.infer<typeof Listed>;

/** What a server offers: its tools, and whether it has any resources or prompts. */
export const Lists = z.object({ tools: z.array(Listed), resources: z.boolean(), prompts: z.boolean() });
export type Lists = z.infer<typeof Lists>;
