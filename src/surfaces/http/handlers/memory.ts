import type { Shelf } from '../../../core/shelf.ts';
import { deleteItem } from '../../../tools/items/change.ts';
import { getItem } from '../../../tools/items/find.ts';
import { MEMORY, type Memory, type MemoryState } from '../../../tools/memory/memory.ts';
import { addMemory, reviseMemory } from '../../../tools/memory/save.ts';
import { searchMemories, similarTo } from '../../../tools/memory/search.ts';
import { standingMemories } from '../../../tools/memory/standing.ts';
import type { memoryRoutes, Memory as Shown } from '../api/memory.ts';
import type { Handlers } from '../handler.ts';

const source = { kind: 'hand' } as const;

async function presenter(shelf: Shelf<MemoryState>): Promise<(memory: Memory) => Shown> {
  const standing = new Set((await standingMemories(shelf)).map(({ id }) => id));
  return ({ id, state, createdAt, revision }) => ({ id, ...state, createdAt, revision, standing: standing.has(id) });
}

export const memoryHandlers: Handlers<keyof typeof memoryRoutes> = {
  async 'GET /api/memory'({ data, query: { q, limit, offset } }) {
    const shelf = data.shelf(MEMORY);
    const found = q?.trim()
      ? (await searchMemories(shelf, q, { limit: offset + limit + 1 })).found.slice(offset)
      : await shelf.list({ limit: limit + 1, offset });
    const { pending = 0, failure = null } = (await shelf.meaning?.state()) ?? {};
    return {
      memories: found.slice(0, limit).map(await presenter(shelf)),
      more: found.length > limit,
      total: await shelf.count(),
      search: { model: shelf.meaning?.model ?? null, pending, failure },
    };
  },
  async 'POST /api/memory'({ data, body }) {
    const shelf = data.shelf(MEMORY);
    const { before, after } = await addMemory(shelf, { ...body, source });
    const show = await presenter(shelf);
    return {
      memory: show(after),
      merged: before !== undefined,
      similar: (await similarTo(shelf, after)).found.map(show),
    };
  },
  async 'GET /api/memory/{id}'({ data, params }) {
    const shelf = data.shelf(MEMORY);
    return (await presenter(shelf))(await getItem(shelf, params.id));
  },
  async 'PATCH /api/memory/{id}'({ data, params, body }) {
    const shelf = data.shelf(MEMORY);
    const { after } = await reviseMemory(shelf, params.id, { ...body, source });
    return (await presenter(shelf))(after);
  },
  async 'DELETE /api/memory/{id}'({ data, params }) {
    await deleteItem(data.shelf(MEMORY), params.id);
  },
};
