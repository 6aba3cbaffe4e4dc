import { Fixable, messageOf, QuiverError } from '../../core/errors.ts';
import type { GenerateOptions, Model, ModelReply, ModelRequest } from '../../core/model.ts';
import { orAbort } from '../../core/or-abort.ts';
import { byteSize, oneLine } from '../../core/text.ts';
import type { Watch } from '../hub/download.ts';
import { fetchModel } from '../hub/fetch-model.ts';
import { modelName } from '../hub/shards.ts';
import { type Build, candidateBuilds } from './builds.ts';
import { defaultModel } from './default-model.ts';
import { type Engine, startEngine } from './engine.ts';
import { chooseInstead, USE_A_SERVER } from './fixes.ts';
import { memoryLimit } from './machine.ts';
import { inspectModel } from './model-file.ts';
import { createPromptWriter } from './prompt.ts';
import { writeReply } from './reply.ts';
import { createTokenizer } from './tokenizer.ts';

/** The least that the runtime and a small cache need beside the weights. */
const WORKING_BYTES = 500e6;

export interface BuiltinOptions extends Watch {
  /** An absolute path, an `hf:` name, or undefined for the default model. */
  spec: string | undefined;
  /** Quiver's data folder. */
  home: string;
  contextWindow: number | undefined;
}

/** Why a model of this size cannot run here. A graphics card has memory of its own, which only the engine can count. */
function memoryShortage(bytes: number, builds: Build[]): string | undefined {
  const needed = bytes + WORKING_BYTES;
  if (needed <= memoryLimit() || builds.some(({ gpu }) => gpu === 'cuda' || gpu === 'vulkan')) return undefined;
  return `it needs at least ${byteSize(needed)} of memory and this machine has ${byteSize(memoryLimit())}`;
}

function asModel(name: string, engine: Engine, chatTemplate: string | undefined): Model {
  const tokenizer = createTokenizer(engine.vocabulary);
  const writePrompt = createPromptWriter(chatTemplate, tokenizer);
  const answer = async (request: ModelRequest, options: GenerateOptions): Promise<ModelReply> => {
    try {
      return await writeReply({ engine, tokenizer }, writePrompt(request), request, options);
    } catch (error) {
      if (error instanceof QuiverError) throw error;
      throw new QuiverError(`${name} failed to answer: ${oneLine(messageOf(error), 240)}`, { cause: error });
    }
  };
  // There is one cache, so replies take turns.
  let idle: Promise<unknown> = Promise.resolve();
  return {
    name,
    contextWindow: engine.contextWindow,
    sees: false,
    generate(request, options) {
      const reply = idle.then(() => answer(request, options));
      idle = reply.catch(() => {});
      return orAbort(reply, options.signal);
    },
    close: () => idle.then(() => engine.close()),
  };
}

/** Gets the model first and the engine second, so that a wrong name or a bad file fails at once. */
export async function openBuiltinModel(options: BuiltinOptions): Promise<Model> {
  const builds = candidateBuilds();
  if (builds.length === 0) {
    throw new Fixable(`The built-in engine does not run on ${process.platform}-${process.arch}`, USE_A_SERVER);
  }
  const spec = options.spec ?? defaultModel().spec;
  const checkSize = (bytes: number): void => {
    const shortage = memoryShortage(bytes, builds);
    if (shortage) throw new QuiverError(shortage);
  };
  const file = await inspectModel(spec.startsWith('hf:') ? await fetchModel(spec, { ...options, checkSize }) : spec);
  const name = modelName(file.path);
  const shortage = memoryShortage(file.bytes, builds);
  if (shortage) throw new Fixable(`Cannot load ${name}: ${shortage}`, chooseInstead('a smaller model'));
  return asModel(name, await startEngine(file.path, name, { ...options, builds }), file.chatTemplate);
}
