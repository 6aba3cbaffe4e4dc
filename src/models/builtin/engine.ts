import { pathToFileURL } from 'node:url';
import { type Fix, Fixable, messageOf } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import type { Watch } from '../hub/download.ts';
import type { Build } from './builds.ts';
import { chooseInstead, USE_A_SERVER } from './fixes.ts';
import { installEngine } from './install.ts';
import type { Llama, LlamaModel, LlamaModule, LlamaSequence, LlamaVocabulary } from './llama.ts';
import { coreLimit } from './machine.ts';

const DEFAULT_WINDOW = { cpu: 8_192, gpu: 16_384 };
const MIN_WINDOW = 2_048;
/** A batch cannot be interrupted, so on a CPU it is kept to about a second's work. */
const BATCH = { cpu: 64, gpu: 512 };

/** A loaded model and its cache. It serves one caller at a time. */
export interface Engine {
  readonly vocabulary: LlamaVocabulary;
  readonly contextWindow: number;
  /** Processes all but the last of `tokens`, and returns how many of them were in the cache already. */
  prefill(tokens: number[], signal: AbortSignal): Promise<number>;
  /** What follows `tokens`, up to the end of the turn or of the GBNF `grammar`. The caller minds the window. */
  complete(tokens: number[], signal: AbortSignal, grammar?: string): AsyncIterable<number>;
  close(): Promise<void>;
}

export interface EngineOptions extends Watch {
  home: string;
  builds: Build[];
  contextWindow: number | undefined;
}

interface Runtime {
  module: LlamaModule;
  llama: Llama;
  /** The first error that llama.cpp logged. It says more than the exception that follows it. */
  complaint(): string | undefined;
}

async function startBuild(build: Build, options: EngineOptions): Promise<Runtime> {
  const module: LlamaModule = await import(pathToFileURL(await installEngine(options.home, build, options)).href);
  const errors: string[] = [];
  const llama = await module.getLlama({
    gpu: build.gpu,
    build: 'never',
    skipDownload: true,
    progressLogs: false,
    logLevel: 'error',
    logger: (_level, message) => errors.push(message),
  });
  errors.length = 0;
  return { module, llama, complaint: () => errors[0] };
}

/** The first build that installs and loads. The one for the CPU comes last. */
export async function startRuntime(options: EngineOptions): Promise<Runtime> {
  let cause = '';
  for (const build of options.builds) {
    try {
      return await startBuild(build, options);
    } catch (error) {
      options.signal.throwIfAborted();
      cause = `(${build.name}): ${oneLine(messageOf(error), 300) || 'it does not run on this system'}`;
    }
  }
  throw new Fixable(`Cannot start the built-in engine ${cause}`, USE_A_SERVER);
}

async function prefill(sequence: LlamaSequence, tokens: number[], batch: number, signal: AbortSignal): Promise<number> {
  // The last token is always evaluated anew, because that is what yields the next one.
  const known = tokens.slice(0, -1);
  await sequence.adaptStateToTokens(known, false);
  const cached = sequence.nextTokenIndex;
  for (let at = cached; at < known.length; at += batch) {
    signal.throwIfAborted();
    await sequence.evaluateWithoutGeneratingNewTokens(known.slice(at, at + batch));
  }
  if (cached < known.length) await sequence.takeCheckpoint();
  return cached;
}

async function load({ module, llama }: Runtime, path: string, options: EngineOptions): Promise<Engine> {
  const { signal } = options;
  const device = llama.gpu ? 'gpu' : 'cpu';
  const wanted = options.contextWindow ?? DEFAULT_WINDOW[device];
  const model: LlamaModel = await llama.loadModel({
    modelPath: path,
    gpuLayers: { fitContext: { contextSize: wanted } },
    loadSignal: signal,
  });
  const max = Math.min(wanted, model.trainContextSize || wanted);
  const context = await model.createContext({
    contextSize: options.contextWindow ? max : { min: Math.min(MIN_WINDOW, max), max },
    // The library's default is at least four, and more threads than cores is many times slower.
    threads: Math.min(llama.cpuMathCores, coreLimit()),
    createSignal: signal,
  });
  const sequence = context.getSequence();
  return {
    vocabulary: model,
    contextWindow: Math.min(context.contextSize, max),
    prefill: (tokens, signal) => prefill(sequence, tokens, BATCH[device], signal),
    async *complete(tokens, signal, grammar) {
      await prefill(sequence, tokens, BATCH[device], signal);
      const grammarEvaluationState = grammar
        ? new module.LlamaGrammarEvaluationState({ model, grammar: await llama.createGrammar({ grammar }) })
        : undefined;
      // Greedy, because an agent copies paths and text exactly, and a run that can be repeated can be debugged.
      for await (const token of sequence.evaluate(tokens.slice(-1), { temperature: 0, grammarEvaluationState })) {
        signal.throwIfAborted();
        yield token;
      }
    },
    close: () => llama.dispose(),
  };
}

function advice(cause: string): Fix {
  if (/file bounds|corrupted|incomplete/i.test(cause)) return 'The file is truncated: delete it and download it again.';
  if (/memory|too large|alloc|\bV?RAM\b/i.test(cause)) return 'Choose a smaller model or a smaller context_window.';
  return chooseInstead('another model');
}

export async function startEngine(path: string, name: string, options: EngineOptions): Promise<Engine> {
  const runtime = await startRuntime(options);
  options.onProgress({ label: `Loading ${name}` });
  try {
    return await load(runtime, path, options);
  } catch (error) {
    await runtime.llama.dispose();
    options.signal.throwIfAborted();
    const cause = oneLine(runtime.complaint() ?? messageOf(error), 240);
    throw new Fixable(`Cannot load ${path}: ${cause}`, advice(cause));
  }
}
