import { resolve } from 'node:path';
import type { ModelChoice, ModelFacts } from '../core/endpoint.ts';
import { UsageError } from '../core/errors.ts';
import { DEFAULT_CONTEXT_WINDOW, type Model, type Progress } from '../core/model.ts';
import { expandHome } from '../host/workspace.ts';
import { addressOf, type Endpoint, listModels } from './openai/endpoint.ts';
import { openAiModel } from './openai/model.ts';

const NAMES_SHOWN = 8;

async function onlyModel(endpoint: Endpoint, signal: AbortSignal): Promise<string> {
  const [first, ...others] = await listModels(endpoint, { signal });
  if (first && others.length === 0) return first;
  const served = first ? [first, ...others].slice(0, NAMES_SHOWN).join(', ') : 'none';
  const more = others.length >= NAMES_SHOWN ? ' and more' : '';
  throw new UsageError(`Choose a model with --model. ${addressOf(endpoint)} serves: ${served}${more}.`);
}

/** What the built-in engine is to load: an `hf:` name or an absolute path. */
export function builtinSpec(model: string): string {
  if (model.startsWith('hf:')) return model;
  if (/\.gguf$/i.test(model)) return resolve(expandHome(model));
  throw new UsageError(
    `The model "${model}" needs an endpoint: set base_url or --base-url, or run \`quiver setup\`. The built-in engine takes a .gguf path or hf:OWNER/REPO.`,
  );
}

export async function openModel(
  choice: ModelChoice,
  { signal, onProgress }: { signal: AbortSignal; onProgress(progress: Progress): void; facts?: ModelFacts },
): Promise<Model> {
  if (choice.base_url) {
    const endpoint = { baseUrl: choice.base_url, apiKey: choice.api_key };
    const name = choice.model ?? (await onlyModel(endpoint, signal));
    return openAiModel(endpoint, name, choice.context_window ?? DEFAULT_CONTEXT_WINDOW);
  }
  const spec = choice.model && builtinSpec(choice.model);
  const { openBuiltinModel } = await import('./builtin/open.ts');
  return openBuiltinModel({ spec, home: choice.home, contextWindow: choice.context_window, signal, onProgress });
}
