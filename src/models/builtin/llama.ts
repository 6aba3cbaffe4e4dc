/** The part of node-llama-cpp that Quiver uses. The package is installed at run time, so its own types are not here. */
import type { Gpu } from './builds.ts';

export interface LlamaModule {
  getLlama(options: {
    gpu: Gpu;
    build: 'never';
    skipDownload: true;
    progressLogs: false;
    logLevel: 'error';
    logger(level: string, message: string): void;
  }): Promise<Llama>;
  LlamaGrammarEvaluationState: new (options: { model: LlamaModel; grammar: object }) => object;
}

export interface Llama {
  readonly gpu: Gpu;
  readonly cpuMathCores: number;
  loadModel(options: {
    modelPath: string;
    gpuLayers: number | { fitContext: { contextSize: number } };
    loadSignal: AbortSignal;
  }): Promise<LlamaModel>;
  createGrammar(options: { grammar: string }): Promise<object>;
  dispose(): Promise<void>;
}

export interface LlamaVocabulary {
  readonly tokens: {
    bos: number | null;
    bosString: string | null;
    eosString: string | null;
    shouldPrependBosToken: boolean;
  };
  tokenize(text: string, specialTokens: boolean, options?: 'trimLeadingSpace'): number[];
  detokenize(tokens: number[], specialTokens: boolean, lastTokens?: number[]): string;
  iterateAllTokens(): Iterable<number>;
  getTokenAttributes(token: number): { control: boolean; userDefined: boolean; unknown: boolean };
}

export interface LlamaModel extends LlamaVocabulary {
  readonly trainContextSize: number;
  createEmbeddingContext(options: { contextSize: number; batchSize: number; threads: number }): Promise<{
    getEmbeddingFor(tokens: number[]): Promise<{ vector: readonly number[] }>;
  }>;
  createContext(options: {
    contextSize: number | { min: number; max: number };
    threads: number;
    createSignal: AbortSignal;
  }): Promise<{ readonly contextSize: number; getSequence(): LlamaSequence }>;
}

export interface LlamaSequence {
  /** How many tokens the cache holds. */
  readonly nextTokenIndex: number;
  /** Drops from the cache all that is not a prefix of `tokens`. */
  adaptStateToTokens(tokens: number[], allowShift: false): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  /** Does nothing unless the model is recurrent, and so can go back only to a checkpoint. */
  takeCheckpoint(): Promise<void>;
  /** Ends, without yielding it, at a token that ends the turn. */
  evaluate(tokens: number[], options: { temperature: number; grammarEvaluationState?: object }): AsyncIterable<number>;
}
