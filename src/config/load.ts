import { existsSync } from 'node:fs';
import type { ToolFilter } from '../core/filter.ts';
import { environmentLayers, type Flags, flagLayer, type Layer, projectLayers, userLayers } from './layers.ts';
import { configPath, dataFolder } from './paths.ts';
import { DEFAULT_LIMITS, type Scalars } from './schema.ts';

export interface Config extends Scalars {
  /** Quiver's data folder. */
  home: string;
  max_rounds: number;
  max_tool_calls: number;
  filter: ToolFilter;
  /** `host:port` entries of private addresses that tools may reach. */
  allowHosts: string[];
  warnings: string[];
}

/** A bare `name.gguf` that is no file here is left to the endpoint, since llama.cpp names its models that way. */
function namesLocalModel(model: string): boolean {
  return model.startsWith('hf:') || (/\.gguf$/i.test(model) && (model.includes('/') || existsSync(model)));
}

function sameServer(a: string, b: string): boolean {
  return new URL(a).origin === new URL(b).origin;
}

/** `model`, `base_url` and `api_key` belong together, so a layer that moves one must not inherit the others blindly. */
function overlay(below: Scalars, values: Scalars): Scalars {
  const merged = { ...below, ...values };
  if (!values.base_url) {
    if (values.model && namesLocalModel(values.model)) merged.base_url = undefined;
  } else if (below.base_url) {
    // A key is sent only to the server that it was configured with.
    if (!sameServer(below.base_url, values.base_url)) merged.api_key = values.api_key;
  } else if (below.model && namesLocalModel(below.model)) {
    merged.model = values.model;
  }
  return merged;
}

function merge(layers: Layer[]): Omit<Config, 'home'> {
  let values = { ...DEFAULT_LIMITS };
  for (const layer of layers) {
    values = layer.lowerOnly
      ? {
          ...values,
          max_rounds: Math.min(values.max_rounds, layer.values.max_rounds ?? Infinity),
          max_tool_calls: Math.min(values.max_tool_calls, layer.values.max_tool_calls ?? Infinity),
        }
      : { ...values, ...overlay(values, layer.values) };
  }
  const planning =
    layers.find((layer) => layer.lowerOnly && layer.planning?.on === false) ??
    layers.findLast((layer) => !layer.lowerOnly && layer.planning);
  const noPlanning = planning?.planning?.on === false ? [{ entries: ['plan'], source: planning.planning.source }] : [];
  return {
    ...values,
    allowHosts: layers.flatMap((layer) => layer.allowHosts ?? []),
    filter: {
      enabled: layers.findLast((layer) => layer.enabled)?.enabled,
      disabled: [...layers.flatMap((layer) => layer.disabled ?? []), ...noPlanning],
    },
    warnings: layers.flatMap((layer) => layer.warnings ?? []),
  };
}

/** From lowest to highest: the user's file, the files in `projectFolders`, the environment, the flags. */
export function loadConfig(options: { projectFolders: string[]; flags?: Flags }): Config {
  const home = dataFolder();
  const layers = [
    ...userLayers(configPath(home)),
    ...[...new Set(options.projectFolders)].flatMap(projectLayers),
    ...environmentLayers(process.env),
    flagLayer(options.flags ?? {}),
  ];
  return { home, ...merge(layers) };
}

/** What the model may know of the configuration. Keys are listed one by one, so a new secret cannot slip in. */
export function publicSettings(config: Config): Record<string, unknown> {
  const url = config.base_url ? new URL(config.base_url) : undefined;
  return {
    model: config.model ?? null,
    base_url: url ? url.origin + url.pathname : null,
    api_key_set: config.api_key !== undefined,
    context_window: config.context_window ?? null,
    timezone: config.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    max_rounds: config.max_rounds,
    max_tool_calls: config.max_tool_calls,
    network: { allow_hosts: config.allowHosts },
    tools: {
      enabled: config.filter.enabled?.entries ?? null,
      disabled: config.filter.disabled.flatMap((list) => list.entries),
    },
  };
}
