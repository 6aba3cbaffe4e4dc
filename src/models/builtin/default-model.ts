import { memoryLimit } from './machine.ts';

export interface DefaultModel {
  spec: string;
  name: string;
  bytes: number;
}

function qwen(name: string, bytes: number): DefaultModel {
  return { spec: `hf:unsloth/${name}-GGUF/${name}-Q4_K_M.gguf`, name, bytes };
}

/**
 * All are Apache-2.0, need no account, and were trained on the form of call that the engine uses. Each threshold
 * covers the weights, a cache of 8,192 tokens and room for the rest of the machine. Nothing larger is a default,
 * because it would be too slow on a CPU.
 */
export function defaultModel(memory = memoryLimit()): DefaultModel {
  if (memory >= 6e9) return qwen('Qwen3-4B-Instruct-2507', 2_497_281_120);
  if (memory >= 3.5e9) return qwen('Qwen3-1.7B', 1_107_409_472);
  return qwen('Qwen3-0.6B', 396_705_472);
}
