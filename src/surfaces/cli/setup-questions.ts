import { basename, dirname } from 'node:path';
import { autocomplete, intro, isCancel, log, outro, password, select, text } from '@clack/prompts';
import { Scalars } from '../../config/schema.ts';
import { messageOf } from '../../core/errors.ts';
import { inert } from '../../core/inert.ts';
import { byteSize, plural } from '../../core/text.ts';
import { defaultModel } from '../../models/builtin/default-model.ts';
import { findGgufFiles } from '../../models/gguf-files.ts';
import { findLocalServers } from '../../models/local-servers.ts';
import { listModels } from '../../models/remote/list.ts';
import { HOSTED_SERVICES } from '../../models/services.ts';
import { Interrupted } from './exit-codes.ts';
import type { Tty } from './terminal/tty.ts';

export type ModelSettings = Pick<Scalars, 'model' | 'base_url' | 'api_key' | 'api'>;

interface Choice {
  label: string;
  hint: string;
  /** The same choice on the command line. */
  flags?: string;
  ask(tty: Tty): Promise<ModelSettings>;
}

const FILES_SHOWN = 8;

export async function answered<Value>(question: Promise<Value | symbol>): Promise<Value> {
  const value = await question;
  if (isCancel(value) || typeof value === 'symbol') throw new Interrupted();
  return value;
}

export function problemWith(key: keyof Scalars, value: string | undefined): string | undefined {
  const issue = Scalars.safeParse({ [key]: value ?? '' }).error?.issues[0];
  return issue && `It ${issue.message}.`;
}

async function pickModel(models: string[], tty: Tty): Promise<string> {
  if (models.length === 1 && models[0]) return models[0];
  const message = 'Which model?';
  if (models.length === 0) {
    return (await answered<string>(text({ message, validate: (name) => problemWith('model', name), ...tty }))).trim();
  }
  const options = models.map((name) => ({ value: name, label: inert(name) }));
  return answered<string>(autocomplete({ message: `${message} Type to filter.`, options, maxItems: 10, ...tty }));
}

/** The key is tried before it is kept. */
async function askForKeyAndModel(base_url: string, keyOptional: boolean, tty: Tty): Promise<ModelSettings> {
  const message = keyOptional ? 'API key (leave empty if it needs none)' : 'API key';
  const validate = (key: string | undefined) => (keyOptional && !key?.trim() ? undefined : problemWith('api_key', key));
  const api_key = (await answered<string | undefined>(password({ message, validate, ...tty })))?.trim() || undefined;
  const models = await listModels({ baseUrl: base_url, apiKey: api_key });
  return { base_url, api_key, model: await pickModel(models, tty) };
}

async function askForHosted(tty: Tty): Promise<ModelSettings> {
  const options = HOSTED_SERVICES.map(({ name, baseUrl }) => ({ value: baseUrl, label: name }));
  const baseUrl = await answered<string>(select({ message: 'Which service?', options, ...tty }));
  return askForKeyAndModel(baseUrl, false, tty);
}

async function askForEndpoint(tty: Tty): Promise<ModelSettings> {
  const validate = (url: string | undefined) => problemWith('base_url', url);
  const url = await answered<string>(text({ message: 'Its address, usually ending in /v1', validate, ...tty }));
  return askForKeyAndModel(url.trim(), true, tty);
}

/** The ways to a model from this machine, those that need no download first. */
export async function surveyChoices(): Promise<Choice[]> {
  const [servers, files] = await Promise.all([findLocalServers(), findGgufFiles()]);
  const builtin = defaultModel();
  return [
    ...servers.map(({ name, baseUrl, models }) => ({
      label: name,
      hint: `running here with ${plural(models.length, 'model')}`,
      flags: `--base-url ${baseUrl} --model ${models[0] ?? 'NAME'}`,
      ask: async (tty: Tty) => ({ base_url: baseUrl, model: await pickModel(models, tty) }),
    })),
    ...files.slice(0, FILES_SHOWN).map(({ path, bytes }) => ({
      label: basename(path),
      hint: `${byteSize(bytes)}, already in ${dirname(path)}`,
      flags: `--model ${JSON.stringify(path)}`,
      ask: async () => ({ model: path }),
    })),
    {
      label: `Built-in ${builtin.name}`,
      hint: `a ${byteSize(builtin.bytes)} download, runs on this machine`,
      flags: `--model ${builtin.spec}`,
      ask: async () => ({ model: builtin.spec }),
    },
    { label: 'A hosted service', hint: 'needs an API key; the service sees your requests', ask: askForHosted },
    {
      label: 'Another endpoint',
      hint: 'an OpenAI-compatible server, an Ollama or a gateway to Anthropic',
      ask: askForEndpoint,
    },
  ];
}

/** Asks until a choice works or the user gives up. */
export async function askForModel(tty: Tty): Promise<ModelSettings> {
  intro('Quiver needs a model', tty);
  const options = (await surveyChoices()).map((choice) => ({
    value: choice,
    label: inert(`${choice.label} (${choice.hint})`),
  }));
  for (;;) {
    const choice = await answered<Choice>(select({ message: 'Which shall it use?', options, ...tty }));
    try {
      const settings = await choice.ask(tty);
      outro(inert(settings.model ?? ''), tty);
      return settings;
    } catch (error) {
      if (error instanceof Interrupted) throw error;
      log.error(inert(messageOf(error)), tty);
    }
  }
}
