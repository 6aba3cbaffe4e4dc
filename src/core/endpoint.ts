import * as z from 'zod';

/** For a million tokens, in any one currency. Cached input and writes to a cache cost as much as input unless given. */
export const Price = z.strictObject({
  input: z.number().min(0),
  output: z.number().min(0),
  cached: z.number().min(0).optional(),
  cache_write: z.number().min(0).optional(),
});
export type Price = z.infer<typeof Price>;

export const Api = z.enum(['openai', 'anthropic', 'ollama'], { error: 'must be "openai", "anthropic" or "ollama"' });
export const ToolCalls = z.enum(['auto', 'native', 'text'], { error: 'must be "auto", "native" or "text"' });

/** The settings that choose a model. With no `base_url` it is the built-in engine's; with no `model` either, its default. */
export interface ModelChoice {
  /** Quiver's data folder. */
  home: string;
  model?: string;
  base_url?: string;
  api_key?: string;
  /** Which API the endpoint speaks. Found out where it is not given. */
  api?: z.infer<typeof Api>;
  context_window?: number;
  tool_calls?: z.infer<typeof ToolCalls>;
  /** Whether to ask for reasoning, where the API has a switch. Left to the server where it is not given. */
  thinking?: boolean;
}

/** What `embedding_model` stands for. `name` is as it was written; `model` is absent where that leads to none. */
export type EmbeddingChoice = Pick<ModelChoice, 'home' | 'model' | 'base_url' | 'api_key'> & { name: string };

/** What has been learnt about models, kept between runs so that each request can extend the one before. Values are JSON. */
export interface ModelFacts {
  /** Undefined once a fact is a week old, since servers are reconfigured. */
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown): Promise<void>;
}
