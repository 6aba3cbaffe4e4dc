import { QuiverError } from '../../core/errors.ts';
import type { Neighbours, Shelf } from '../../core/shelf.ts';
import { searchLoosely } from '../items/find.ts';
import { gistOf, type Memory, type MemoryState } from './memory.ts';

/** How many of the best by keyword, and by meaning, are ranked together. */
const DEPTH = 100;
/** The usual constant of reciprocal rank fusion. */
const DAMPING = 60;

/** On the scale of `Meaning.nearest`. */
export const SIMILARITY = { related: 0.2, close: 0.3 };

export interface Nearby {
  /** Undefined where there is no embedding model, or it failed. */
  near?: Neighbours<MemoryState>;
  /** For the user. */
  notice?: string;
}

export async function nearby(shelf: Shelf<MemoryState>, text: string, signal?: AbortSignal): Promise<Nearby> {
  const { meaning } = shelf;
  try {
    return { near: await meaning?.nearest(gistOf(text), { limit: DEPTH, signal }) };
  } catch (error) {
    if (!(error instanceof QuiverError) || signal?.aborted) throw error;
    return { notice: `Memory is searched by keywords alone, because ${meaning?.model} failed. ${error.message}` };
  }
}

/** One ranking from several. What is in more than one comes first; in a tie, the earlier ranking wins. */
export function fused(...rankings: Memory[][]): Memory[] {
  const scored = new Map<string, { memory: Memory; score: number }>();
  for (const [rank, memory] of rankings.flatMap((ranking) => [...ranking.entries()]))
    scored.set(memory.id, { memory, score: (scored.get(memory.id)?.score ?? 0) + 1 / (DAMPING + rank) });
  return [...scored.values()].sort((a, b) => b.score - a.score).map(({ memory }) => memory);
}

/** Best first, by keyword and by meaning. A higher `limit` only adds to the end. */
export async function searchMemories(
  shelf: Shelf<MemoryState>,
  query: string,
  { limit, signal }: { limit: number; signal?: AbortSignal },
): Promise<{ found: Memory[]; notice?: string }> {
  const { near, notice } = await nearby(shelf, query, signal);
  const byWords = await searchLoosely((options) => shelf.search(query, options), Math.max(limit, near ? DEPTH : 0));
  const byMeaning = near?.hits.filter(({ similarity }) => similarity >= SIMILARITY.related) ?? [];
  const best = fused(byWords.slice(0, DEPTH), byMeaning);
  const rest = byWords.slice(DEPTH).filter(({ id }) => !byMeaning.some((hit) => hit.id === id));
  return { found: [...best, ...rest].slice(0, limit), notice };
}

/** The others that `memory` may repeat or overrule. */
export async function similarTo(
  shelf: Shelf<MemoryState>,
  { id, state }: Memory,
  signal?: AbortSignal,
): Promise<{ found: Memory[]; notice?: string }> {
  const others = (memories: Memory[]): Memory[] => memories.filter((other) => other.id !== id).slice(0, 3);
  const { near, notice } = (await shelf.count()) > 1 ? await nearby(shelf, state.text, signal) : {};
  const byMeaning = near?.hits.filter(({ similarity }) => similarity >= SIMILARITY.close) ?? [];
  const byWords = await shelf.search(gistOf(state.text), { limit: 4, match: 'any' });
  return { found: fused(others(byMeaning), others(byWords)).slice(0, 4), notice };
}
