import type { ModelFacts } from '../core/endpoint.ts';
import type { Model } from '../core/model.ts';

export async function openVisionModel(
  _config: object,
  _options: { signal: AbortSignal; facts: ModelFacts },
): Promise<Model | undefined> {
  return undefined;
}
