/** What a session remembers of how it was run, so that a private conversation does not move to a hosted model unasked. */
import * as z from 'zod';
import type { App } from '../../app.ts';
import { namesLocalModel } from '../../config/model-choice.ts';
import { UsageError } from '../../core/errors.ts';
import { builtinSpec } from '../../models/open.ts';
import { Options } from './flags.ts';

const Choices = Options.pick({
  model: true,
  baseUrl: true,
  contextWindow: true,
  enable: true,
  disable: true,
  planning: true,
}).extend({
  /** The named endpoint that `model` is of. */
  endpoint: z.string().optional(),
  /** The model came from the environment, so an environment that names one now has the last word. */
  byVariable: z.boolean().optional(),
});
export type Choices = z.infer<typeof Choices>;

export type ModelFlags = Pick<Options, 'model' | 'baseUrl' | 'contextWindow'>;

const namesModel = ({ model, baseUrl }: ModelFlags): boolean => model !== undefined || baseUrl !== undefined;

const fromVariables = (): ModelFlags => ({
  model: process.env.QUIVER_MODEL || undefined,
  baseUrl: process.env.QUIVER_BASE_URL || undefined,
});

/** What the config file chose is not kept: changing the file is how a user moves everything to another model. */
export function saveChoices({ sessions, config }: App, sessionId: string, options: Options): Promise<void> {
  const variables = config.base_url && !config.endpoint ? fromVariables() : { model: fromVariables().model };
  const model = options.model ?? (options.baseUrl ? undefined : variables.model);
  const choices: Choices = {
    ...Choices.parse(options),
    model: model && !config.base_url ? builtinSpec(model) : model,
    baseUrl: options.baseUrl ?? variables.baseUrl,
    endpoint: model && config.endpoint,
    byVariable: !namesModel(options),
  };
  return sessions.setChoices(sessionId, choices);
}

/** Without its endpoint, a model's name would be sent to the default server, and the conversation with it. */
export async function loadChoices(
  { sessions, config }: App,
  sessionId: string,
  given: ModelFlags = {},
): Promise<Choices> {
  const { model, baseUrl, endpoint, byVariable, ...others } = Choices.parse(await sessions.choices(sessionId));
  if (byVariable && namesModel(fromVariables())) return others;
  if (endpoint && !baseUrl && !config.endpointNames.includes(endpoint) && !namesModel(given)) {
    throw new UsageError(
      `This conversation's endpoint, ${endpoint}, is no longer configured. Choose a model: quiver continue --id ${sessionId} --model NAME`,
    );
  }
  return { ...others, model, baseUrl };
}

/** The flags for going on with the model `name`. One that names no endpoint and no file is another model of the present server. */
export function withModelName(
  name: string,
  present: ModelFlags & { endpoint?: string },
  endpointNames: string[],
): ModelFlags {
  const endpointOf = (model = ''): string | undefined => endpointNames.find((it) => it === model.split('/')[0]);
  if (endpointOf(name) || namesLocalModel(name)) return { model: name, baseUrl: undefined, contextWindow: undefined };
  const endpoint = present.baseUrl ? undefined : (present.endpoint ?? endpointOf(present.model));
  return {
    model: endpoint ? `${endpoint}/${name}` : name,
    baseUrl: present.baseUrl,
    contextWindow: present.contextWindow,
  };
}

/** The flags with which a session goes on. A run that is resumed keeps its tool flags too. */
export function inherit(
  given: Options,
  earlier: Choices,
  { resuming, endpointNames }: { resuming: boolean; endpointNames: string[] },
): Options {
  const { model, baseUrl, contextWindow, enable, disable, planning } = earlier;
  const kept = given.baseUrl
    ? {}
    : given.model
      ? withModelName(given.model, earlier, endpointNames)
      : { model, baseUrl, contextWindow };
  return {
    ...(resuming && !given.enable && !given.disable && { enable, disable }),
    ...given,
    ...kept,
    ...(given.contextWindow && { contextWindow: given.contextWindow }),
    planning: given.planning && (!resuming || planning !== false),
  };
}
