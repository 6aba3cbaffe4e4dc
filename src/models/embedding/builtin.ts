import { Fixable, messageOf, QuiverError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { candidateBuilds } from '../builtin/builds.ts';
import { startRuntime } from '../builtin/engine.ts';
import type { Llama } from '../builtin/llama.ts';
import { coreLimit } from '../builtin/machine.ts';
import { inspectEmbedder } from '../builtin/model-file.ts';
import type { Watch } from '../hub/download.ts';
import { fetchModel } from '../hub/fetch-model.ts';
import type { Backend } from './embedder.ts';

const WINDOW = 512;
const MAX_THREADS = 4;
/** For the tokens that open and close a text, and one that the library keeps free. */
const RESERVED = 4;

async function load(llama: Llama, modelPath: string, loadSignal: AbortSignal): Promise<Backend> {
  // The graphics card's memory is left to the chat model.
  const model = await llama.loadModel({ modelPath, gpuLayers: 0, loadSignal });
  const size = Math.min(WINDOW, model.trainContextSize || WINDOW);
  // Threads wait for each other, so using every core is many times slower whenever anything else runs.
  const threads = Math.max(1, Math.min(MAX_THREADS, llama.cpuMathCores, coreLimit() >> 1));
  const context = await model.createEmbeddingContext({ contextSize: size, batchSize: size, threads });
  // The library leaves this token out for the tokenizer that multilingual models have, though they were trained with it.
  const { bos, shouldPrependBosToken } = model.tokens;
  const start = shouldPrependBosToken && bos !== null ? [bos] : [];
  return {
    async embed(texts, signal) {
      const vectors: Float32Array[] = [];
      for (const text of texts) {
        signal.throwIfAborted();
        const tokens = model.tokenize(text, false).slice(0, size - RESERVED);
        vectors.push(Float32Array.from((await context.getEmbeddingFor([...start, ...tokens])).vector));
      }
      return vectors;
    },
    close: () => llama.dispose(),
  };
}

/** `spec` is an absolute path or an `hf:` name. */
export async function builtinBackend(spec: string, home: string, watch: Watch): Promise<Backend> {
  const builds = candidateBuilds();
  if (builds.length === 0)
    throw new Fixable(`The built-in engine does not run on ${process.platform}-${process.arch}`, 'Use an endpoint.');
  const path = await inspectEmbedder(spec.startsWith('hf:') ? await fetchModel(spec, watch) : spec);
  const { llama, complaint } = await startRuntime({ ...watch, home, builds, contextWindow: undefined });
  try {
    return await load(llama, path, watch.signal);
  } catch (error) {
    await llama.dispose();
    throw new QuiverError(`Cannot load ${path}: ${oneLine(complaint() ?? messageOf(error), 240)}.`);
  }
}
