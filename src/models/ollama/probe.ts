import * as z from 'zod';
import { type Ask, type Findings, isSameModel, Tokens } from '../remote/probe.ts';

/** Ollama allocates the whole window at once, so a model's trained one may not fit in memory. */
const DEFAULT_WINDOW = 16_384;

const Shown = z.object({
  parameters: z.string().default(''),
  model_info: z.record(z.string(), z.unknown()).default({}),
  capabilities: z.array(z.string()).optional().catch(undefined),
  remote_host: z.string().optional(),
  refused: z.undefined().optional(),
});
const Running = z.object({ models: z.array(z.object({ name: z.string(), context_length: Tokens })) });

/** The window is the one to ask for: the Modelfile's, or else the default, or a larger one that is loaded already. */
export async function probeOllama(ask: Ask, model: string): Promise<Findings> {
  const [shown, running] = await Promise.all([ask('/api/show', Shown, { body: { model } }), ask('/api/ps', Running)]);
  const loaded = running?.models.find(({ name }) => isSameModel(name, model))?.context_length;
  const usual = Math.max(DEFAULT_WINDOW, loaded ?? 0);
  if (!shown) return { api: 'ollama', assumed: usual };
  const info = shown.model_info;
  const sees = shown.capabilities?.includes('vision');
  const trained = Tokens.parse(info[`${info['general.architecture']}.context_length`]);
  if (shown.remote_host && trained) return { api: 'ollama', window: trained, sees };
  const wanted = Tokens.parse(Number(/^num_ctx\s+(\d+)/m.exec(shown.parameters)?.[1])) ?? usual;
  return { api: 'ollama', window: Math.min(wanted, trained ?? wanted), sees };
}
