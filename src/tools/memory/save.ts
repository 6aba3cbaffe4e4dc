import { Conflict, UsageError } from '../../core/errors.ts';
import type { Shelf } from '../../core/shelf.ts';
import { type Actor, type Changed, changeItem, createItem } from '../items/change.ts';
import type { Memory, MemoryState, Source } from './memory.ts';
import { wordingKey } from './wording.ts';

export type Saved = Changed<MemoryState> & { after: Memory };

interface Revision {
  text?: string;
  pinned?: boolean;
  source: Source;
  /** Refuses the change unless the memory is still at this one. */
  revision?: number;
}

function stated(text: string | undefined, source: Source): Omit<MemoryState, 'pinned'> {
  if (!text?.trim()) throw new UsageError('Nothing was saved: give the fact as text.');
  return { text, source, statedAt: new Date().toISOString() };
}

async function change(
  shelf: Shelf<MemoryState>,
  id: string,
  edit: (memory: Memory) => MemoryState,
  actor?: Actor,
): Promise<Saved> {
  const { before, after } = await changeItem(shelf, id, (memory) => ({ state: edit(memory) }), actor);
  if (!after) throw new Conflict('The memory has just been deleted.');
  return { id, before, after };
}

/** A fact that is already there takes the new wording and time, so that it counts as the latest word. */
export async function addMemory(
  shelf: Shelf<MemoryState>,
  { text, pinned = false, source }: Omit<Revision, 'revision'>,
  actor?: Actor,
): Promise<Saved> {
  const fact = stated(text, source);
  const [same] = await shelf.list({ tag: wordingKey(fact.text), limit: 1 });
  if (!same) return createItem(shelf, { state: { ...fact, pinned } }, actor);
  return change(shelf, same.id, ({ state }) => ({ ...fact, pinned: pinned || state.pinned }), actor);
}

export function reviseMemory(
  shelf: Shelf<MemoryState>,
  id: string,
  { text, pinned, source, revision }: Revision,
  actor?: Actor,
): Promise<Saved> {
  const edit = (memory: Memory): MemoryState => {
    if (revision !== undefined && revision !== memory.revision)
      throw new Conflict('This memory has been changed since you opened it.');
    const isReworded = text !== undefined && text !== memory.state.text;
    return { ...memory.state, ...(isReworded && stated(text, source)), pinned: pinned ?? memory.state.pinned };
  };
  return change(shelf, id, edit, actor);
}
