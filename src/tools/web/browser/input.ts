import * as z from 'zod';

export const Action = z.enum([
  'open',
  'snapshot',
  'click',
  'fill',
  'press',
  'select',
  'scroll',
  'back',
  'wait',
  'screenshot',
  'close',
]);
export type Action = z.infer<typeof Action>;

const Text = z.string().max(20_000);

export const Input = z.object({
  action: z.enum([...Action.options, 'batch']),
  url: Text.optional(),
  target: Text.optional().describe('A ref from the latest snapshot: @e12'),
  value: Text.optional().describe('Text to fill, wait for or find in a snapshot; option; key; up or down'),
  offset: z.int().min(0).optional(),
  commands: z
    .array(z.array(Text).max(3))
    .max(20)
    .optional()
    .describe('For batch: [["fill","@e1","x"],["click","@e2"]]'),
  text: Text.optional().meta({ unlisted: true }),
  key: Text.optional().meta({ unlisted: true }),
  direction: Text.optional().meta({ unlisted: true }),
});
export type Input = z.infer<typeof Input>;
