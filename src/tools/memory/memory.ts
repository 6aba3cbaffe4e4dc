import * as z from 'zod';
import type { ItemRef } from '../../core/item.ts';
import type { Item, ItemKind } from '../../core/shelf.ts';
import { count, oneLine } from '../../core/text.ts';
import { wordingKey } from './wording.ts';

export const MAX_MEMORY_CHARS = 4000;
export const MAX_QUERY_CHARS = 2000;

export const MemoryText = z.string().max(MAX_MEMORY_CHARS, {
  error: `must be at most ${count(MAX_MEMORY_CHARS)} characters; keep longer text in a note`,
});

export const Source = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('chat'),
    session: z.string().describe('The chat may have been deleted since.'),
    said: z.string().describe("The start of the user's message at the time."),
  }),
  z.object({ kind: z.literal('hand') }),
]);
export type Source = z.infer<typeof Source>;

const State = z.object({
  text: z.string(),
  pinned: z.boolean(),
  source: Source,
  /** When the fact was last given. Pinning and undo move an item's own time, so that cannot say which fact is newer. */
  statedAt: z.string(),
});
export type MemoryState = z.infer<typeof State>;
export type Memory = Item<MemoryState>;

/** Without the words that nearly all memories have, which would make them all look alike. */
export const gistOf = (text: string): string => text.replace(/\bthe user(['’]s)? +(?=\S)/gi, '');

export const MEMORY: ItemKind<MemoryState> = {
  name: 'memory',
  State,
  title: ({ text }) => text,
  text: ({ text }) => text,
  gist: ({ text }) => gistOf(text),
  tags: ({ text }) => [wordingKey(text)],
  pinned: ({ pinned }) => pinned,
};

/** The version is the time of the wording, which unlike a revision is not used again after an undo. */
export const shownRef = ({ id, state }: Memory): ItemRef => ({
  kind: MEMORY.name,
  id,
  title: oneLine(state.text, 80).toWellFormed(),
  version: Date.parse(state.statedAt),
});

export const oldestFirst = (memories: Memory[]): Memory[] =>
  memories.toSorted((a, b) => a.state.statedAt.localeCompare(b.state.statedAt));

/** As the model is shown it. A list that is not in order of time needs the `second` to show which fact is newer. */
export function lineOf({ id, state }: Memory, to: 'day' | 'second' = 'day'): string {
  return `- ${state.text} (id ${id}, ${to === 'day' ? state.statedAt.slice(0, 10) : `${state.statedAt.slice(0, 19)}Z`})`;
}
