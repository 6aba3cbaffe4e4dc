import * as z from 'zod';
import { type Ask, type Findings, Tokens } from '../remote/probe.ts';

const Support = z.object({ supported: z.boolean() });
const ModelInfo = z.object({
  max_input_tokens: Tokens,
  max_tokens: Tokens,
  capabilities: z
    .object({ thinking: z.object({ types: z.object({ adaptive: Support }) }), image_input: Support.optional() })
    .optional()
    .catch(undefined),
});

export async function probeAnthropic(ask: Ask, model: string): Promise<Findings> {
  const info = await ask(`/v1/models/${encodeURIComponent(model)}`, ModelInfo, { api: 'anthropic' });
  const needsBudget = info?.capabilities?.thinking.types.adaptive.supported === false;
  return {
    api: 'anthropic',
    window: info?.max_input_tokens,
    sees: info?.capabilities?.image_input?.supported,
    quirks: { outputLimit: info?.max_tokens, ...(needsBudget && { thinkingSwitch: 'budget' }) },
  };
}
