import * as z from 'zod';
import type { Usage } from '../../core/model.ts';

const Count = z.number().optional().catch(undefined);
const lenient = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).optional().catch(undefined);

const Counts = lenient({
  prompt_tokens: Count,
  completion_tokens: Count,
  total_tokens: Count,
  prompt_tokens_details: lenient({ cached_tokens: Count, cache_write_tokens: Count }),
  prompt_cache_hit_tokens: Count, // DeepSeek
  num_cached_tokens: Count, // Mistral
  cached_tokens: Count, // Moonshot, Together
});

/** The fields of a chunk that count tokens. An odd one never fails a reply. */
export const Metering = z.object({
  usage: Counts,
  x_groq: lenient({ usage: Counts }),
  timings: lenient({ cache_n: Count, prompt_n: Count, predicted_n: Count }), // llama.cpp
});
export type Metering = z.infer<typeof Metering>;

export function usageOf({ usage, x_groq, timings }: Metering): Usage | undefined {
  const counts = usage ?? x_groq?.usage;
  if (!counts && !timings) return undefined;
  const details = counts?.prompt_tokens_details;
  const input = counts?.prompt_tokens ?? (timings?.prompt_n ?? 0) + (timings?.cache_n ?? 0);
  const named = counts?.prompt_cache_hit_tokens ?? counts?.num_cached_tokens ?? counts?.cached_tokens;
  return {
    input,
    // Gemini counts reasoning in the total alone.
    output: Math.max(counts?.completion_tokens ?? timings?.predicted_n ?? 0, (counts?.total_tokens ?? 0) - input),
    cached: details?.cached_tokens ?? named ?? timings?.cache_n ?? 0,
    ...(details?.cache_write_tokens && { cacheWrite: details.cache_write_tokens }),
  };
}
