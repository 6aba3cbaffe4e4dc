import type { Brief } from '../../core/brief.ts';
import type { SessionView, Turn } from '../../core/tool.ts';
import { lineOf, MEMORY, type Memory, oldestFirst, shownRef } from './memory.ts';
import { allWithin, standingMemories, within } from './standing.ts';

const MAX_RECALLED = 5;
const RECALL_TOKENS = 300;
/** Keywords cannot lead from "dinner" to "vegetarian", so a collection this small is told whole. */
const WHOLE_TOKENS = 600;

/** The version of each memory that the model was last shown and can still see. */
function versionsSeen({ visible }: SessionView): Map<string, number | undefined> {
  const refs = visible.flatMap((event) => {
    if (event.type === 'input') return event.briefs?.flatMap(({ items }) => items) ?? [];
    return event.type === 'call_finished' ? (event.items ?? []) : [];
  });
  return new Map(refs.filter(({ kind }) => kind === MEMORY.name).map(({ id, version }) => [id, version]));
}

export async function recall({ text, data, session }: Turn): Promise<Brief[]> {
  const shelf = data.shelf(MEMORY);
  const seen = versionsSeen(session);
  const relevant =
    (await allWithin(WHOLE_TOKENS, shelf)) ??
    within(RECALL_TOKENS, await shelf.search(text, { limit: MAX_RECALLED, match: 'any' }));
  const wanted = new Map<string, Memory>([...(await standingMemories(shelf)), ...relevant].map((it) => [it.id, it]));
  const told = oldestFirst([...wanted.values()].filter((memory) => seen.get(memory.id) !== shownRef(memory).version));
  if (told.length === 0) return [];
  const lines = ['What you remember of the user, oldest first. Use it where it matters:', ...told.map(lineOf)];
  return [{ text: lines.join('\n'), items: told.map(shownRef), marks: ['private'] }];
}
