import type { EmbeddingChoice } from '../core/endpoint.ts';
import type { Layer } from './layers.ts';
import { namedEndpoint, namesLocalModel, overlay, type Settings } from './model-choice.ts';
import type { Endpoints } from './schema.ts';

/** The server of the `base_url` that was in force where a setting was made, with the latest key given for it. */
export function serverFor(layers: Layer[], setAt: number): Settings {
  let server: Settings = {};
  for (const [at, { values }] of layers.entries()) {
    const { base_url, api_key } = values;
    if (at > setAt && server.base_url && base_url && base_url !== server.base_url) break;
    server = overlay(server, { ...(base_url && { base_url }), ...(api_key && { api_key }) }, {});
  }
  return server;
}

/**
 * Where vectors come from. The choice of a chat model has no say in it, and nor has the command line unless it names
 * the embedding model itself, so memories are never sent to a server that was chosen for one session.
 */
export function embeddingChoice(
  lasting: Layer[],
  flags: Layer,
  { home, endpoints }: { home: string; endpoints: Endpoints },
): EmbeddingChoice | undefined {
  const layers = flags.values.embedding_model ? [...lasting, flags] : lasting;
  const setAt = layers.findLastIndex(({ values }) => values.embedding_model);
  const name = layers[setAt]?.values.embedding_model;
  if (!name || name === 'none') return undefined;
  const named = namedEndpoint(name, endpoints);
  if (!named && namesLocalModel(name)) return { home, name, model: name };
  const { base_url, api_key } = named ?? serverFor(layers, setAt);
  const model = named ? name.split('/').slice(1).join('/') : name;
  return { home, name, model: (base_url && model) || undefined, base_url, api_key };
}
