import type { Shelf } from '../../core/shelf.ts';
import { estimateTokens } from '../../core/tokens.ts';
import { lineOf, type Memory, type MemoryState } from './memory.ts';

const STANDING_TOKENS = 200;
/** More than any budget here has room for. */
const CANDIDATES = 100;

/** Those of `memories` that fit, taken in order. One that is too long does not keep out the rest. */
export function within(tokens: number, memories: Memory[]): Memory[] {
  let room = tokens;
  return memories.filter((memory) => {
    const cost = estimateTokens(`${lineOf(memory)}\n`);
    if (cost > room) return false;
    room -= cost;
    return true;
  });
}

/** Every memory, or undefined where they do not all fit. */
export async function allWithin(tokens: number, shelf: Shelf<MemoryState>): Promise<Memory[] | undefined> {
  const first = await shelf.list({ limit: CANDIDATES });
  return within(tokens, first).length === first.length ? first : undefined;
}

/** What opens every chat: all memories while they all fit, and after that the pinned ones, latest first. */
export async function standingMemories(shelf: Shelf<MemoryState>): Promise<Memory[]> {
  const first = await shelf.list({ limit: CANDIDATES });
  if (within(STANDING_TOKENS, first).length === first.length) return first;
  return within(
    STANDING_TOKENS,
    first.filter(({ state }) => state.pinned),
  );
}
