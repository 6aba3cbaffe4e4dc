import type { Brief } from '../../core/brief.ts';
import type { Shelf } from '../../core/shelf.ts';
import { head, oneLine, tail } from '../../core/text.ts';
import type { SessionView, Turn } from '../../core/tool.ts';
import { lineOf, MEMORY, type Memory, type MemoryState, oldestFirst, shownRef } from './memory.ts';
import { relevant } from './relevance.ts';
import { nearby } from './search.ts';
import { allWithin, standingMemories, within } from './standing.ts';

const RECALL_TOKENS = 350;
/** Keywords cannot lead from "dinner" to "vegetarian", so a collection this small is told whole. */
const WHOLE_TOKENS = 600;
const RECALLED_CHARS = 300;
/** Of a long message, this much from each end is matched: that is where its request is. */
const END_CHARS = 300;

/** The version of each memory that the model was last shown and can still see. */
function versionsSeen({ visible, isCut }: SessionView): Map<string, number | undefined> {
  const refs = visible.flatMap((event) => {
    if (event.type === 'input') return isCut(event) ? [] : (event.briefs?.flatMap(({ items }) => items) ?? []);
    return event.type === 'call_finished' && !isCut(event) ? (event.items ?? []) : [];
  });
  return new Map(refs.filter(({ kind }) => kind === MEMORY.name).map(({ id, version }) => [id, version]));
}

/** So that a long memory is recalled by its start, and not passed over. */
function shortened(memory: Memory): Memory {
  const { text } = memory.state;
  if (text.length <= RECALLED_CHARS) return memory;
  return { ...memory, state: { ...memory.state, text: `${oneLine(text, RECALLED_CHARS)} [search for the rest]` } };
}

async function relevantTo({ text, signal, notify }: Turn, shelf: Shelf<MemoryState>): Promise<Memory[]> {
  if (!text.trim()) return [];
  const request = text.length > 2 * END_CHARS ? `${head(text, END_CHARS)} ${tail(text, END_CHARS)}` : text;
  const { near, notice } = await nearby(shelf, request, signal);
  if (notice) notify(notice);
  return within(RECALL_TOKENS, (await relevant(shelf, request, near)).map(shortened));
}

/** The standing facts and those that bear on the message, less what the model can already see. */
export async function recall(turn: Turn): Promise<Brief[]> {
  const shelf = turn.data.shelf(MEMORY);
  const wanted = (await allWithin(WHOLE_TOKENS, shelf)) ?? [
    ...(await relevantTo(turn, shelf)),
    ...(await standingMemories(shelf)),
  ];
  const seen = versionsSeen(turn.session);
  const news = wanted.filter((memory) => seen.get(memory.id) !== shownRef(memory).version);
  const told = oldestFirst([...new Map(news.map((memory) => [memory.id, memory])).values()]);
  if (told.length === 0) return [];
  const lines = [
    'From your memory of the user, oldest first. Use what matters; where two differ, the later holds.',
    ...told.map((memory) => lineOf(memory)),
  ];
  return [{ text: lines.join('\n'), items: told.map(shownRef), marks: ['private'] }];
}
