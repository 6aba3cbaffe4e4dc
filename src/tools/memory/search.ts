import type { Shelf } from '../../core/shelf.ts';
import { searchLoosely } from '../items/find.ts';
import type { Memory, MemoryState } from './memory.ts';

/** Best first. */
export function searchMemories(shelf: Shelf<MemoryState>, query: string, limit: number): Promise<Memory[]> {
  return searchLoosely((options) => shelf.search(query, options), limit);
}
