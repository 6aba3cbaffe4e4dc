import { once } from '../../core/once.ts';
import type { Neighbour, Neighbours, Shelf } from '../../core/shelf.ts';
import { folded, head } from '../../core/text.ts';
import { dot } from '../../core/vector.ts';
import { gistOf, type Memory, type MemoryState } from './memory.ts';
import { fused, SIMILARITY } from './search.ts';

type Hit = Neighbour<MemoryState>;

const MAX_RECALLED = { byWords: 5, byMeaning: 8 };
const KEYWORD_HITS = 20;
const MAX_SHARED_WORDS = 8;
/** So many are taken for how well they match, whatever their length. */
const BEST = 2;
/** How much a fact loses by its length, as an exponent, and by being like one that is already taken. */
const PENALTY = { length: 0.75, overlap: 0.5 };
/** Shorter than this says no more about how general a fact is. */
const MIN_WORDS = 2;
const COUNTED_CHARS = 300;

const segmenter = once(() => new Intl.Segmenter('en', { granularity: 'word' }));

const wordsOf = (text: string): string[] =>
  [...segmenter().segment(folded(text))].flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));

/**
 * By similarity alone, "what should I cook" finds every meal that the user ever had before it finds "is vegetarian".
 * A short fact tends to be a general one, and costs less room; one like those already taken adds little.
 */
function withMostUseful(first: Hit[], candidates: Hit[]): Hit[] {
  const taken = [...first];
  const open = candidates
    .filter((hit) => !taken.includes(hit))
    .map((hit) => ({
      hit,
      words: Math.max(MIN_WORDS, wordsOf(head(gistOf(hit.state.text), COUNTED_CHARS)).length),
      worth: 0,
    }));
  while (taken.length < MAX_RECALLED.byMeaning) {
    for (const entry of open) {
      const overlap = Math.max(0, ...taken.map(({ vector }) => dot(vector, entry.hit.vector)));
      entry.worth = (entry.hit.similarity * (1 - PENALTY.overlap * overlap)) / entry.words ** PENALTY.length;
    }
    const next = open.sort((a, b) => b.worth - a.worth).shift();
    if (!next) break;
    taken.push(next.hit);
  }
  return taken;
}

/** The later fact that is most like `old`, and so may have overruled it. */
function successorOf(old: Hit, hits: Hit[]): Hit[] {
  return hits
    .filter(({ state, vector }) => state.statedAt > old.state.statedAt && dot(vector, old.vector) >= SIMILARITY.close)
    .sort((a, b) => dot(b.vector, old.vector) - dot(a.vector, old.vector))
    .slice(0, 1);
}

/** A word that only this memory has, such as a name or a code, counts even where the model sees no link. */
async function sharesRareWord(shelf: Shelf<MemoryState>, message: string, { state }: Memory): Promise<boolean> {
  const its = new Set(wordsOf(state.text));
  for (const word of [...new Set(wordsOf(message))].filter((it) => its.has(it)).slice(0, MAX_SHARED_WORDS)) {
    if ((await shelf.search(word, { limit: 2, match: 'any' })).length === 1) return true;
  }
  return false;
}

/** What is worth telling beside a message, most useful first. */
export async function relevant(
  shelf: Shelf<MemoryState>,
  message: string,
  near: Neighbours<MemoryState> | undefined,
): Promise<Memory[]> {
  const byWords = await shelf.search(message, { limit: KEYWORD_HITS, match: 'any' });
  const top = near?.hits[0];
  if (!near || !top) return byWords.slice(0, MAX_RECALLED.byWords);
  if (near.smallTalk > Math.max(top.similarity, SIMILARITY.close)) return [];
  const byRareWord = byWords[0] && (await sharesRareWord(shelf, message, byWords[0])) ? [byWords[0]] : [];
  if (top.similarity < SIMILARITY.close) return byRareWord;
  const related = near.hits.filter(({ similarity }) => similarity >= SIMILARITY.related);
  const best = fused(related, byWords)
    .flatMap(({ id }) => related.find((hit) => hit.id === id) ?? [])
    .slice(0, BEST);
  const first = [...new Set([...best, ...successorOf(best[0] ?? top, near.hits)])];
  const taken = withMostUseful(first, related);
  return [...byRareWord.filter(({ id }) => !taken.some((hit) => hit.id === id)), ...taken];
}
