import { resolve } from 'node:path';
import type { ModelChoice, ModelFacts } from '../core/endpoint.ts';
import { UsageError } from '../core/errors.ts';
import type { Model, Progress } from '../core/model.ts';
import { expandHome } from '../host/workspace.ts';
import { openRemoteModel } from './remote/open.ts';
import { withTextCalls } from './text/recover.ts';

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
  { signal, onProgress, facts }: { signal: AbortSignal; onProgress(progress: Progress): void; facts?: ModelFacts },
): Promise<Model> {
  const { base_url } = choice;
  if (base_url) return (await openRemoteModel({ ...choice, base_url }, { signal, facts })).model;
  const spec = choice.model && builtinSpec(choice.model);
  const { openBuiltinModel } = await import('./builtin/open.ts');
  const model = await openBuiltinModel({
    spec,
    home: choice.home,
    contextWindow: choice.context_window,
    signal,
    onProgress,
  });
  // The engine sees the prompt, so it need not remember whether replies start inside reasoning.
  return withTextCalls(model, { get: async () => false, set: async () => undefined });
}
