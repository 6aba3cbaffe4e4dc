import { stemmer } from 'stemmer';
import { folded, head, tail } from '../../core/text.ts';
import commonWords from './common-words.json' with { type: 'json' };
import { MAX_DESCRIPTION_CHARS } from './limits.ts';

/** Only the start and end of a long request count: what lies between is pasted material. */
const EDGE_CHARS = 200;
/** Comparing only this much of a stem joins spellings, and the endings of languages that the stemmer does not know. */
const STEM_CHARS = 6;
/** Past this many words, a description shares some with any request, so each counts for less. */
const USUAL_WORDS = 20;
/** Past this many, more words in a request are detail and no further doubt. */
const LONG_REQUEST_WORDS = 12;
/** Two words of a description are often just one of its steps, so by themselves they fall short. */
const DESCRIPTION_WEIGHT = 0.8;
/** Just above what half of a name scores by itself, as "good morning" does for morning-briefing. */
const THRESHOLD = 0.52;
/** A second skill must score this share of the first. */
const RUNNER_UP = 0.85;

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const COMMON = new Set(commonWords.map(folded));
let segmenter: Intl.Segmenter | undefined;

function split(run: string): string[] {
  if (!UNSPACED.test(run)) return [run];
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  return Array.from(segmenter.segment(run), ({ segment }) => segment);
}

function termsOf(text: string): Set<string> {
  const words = (folded(text).match(/\p{L}[\p{L}\p{M}\p{N}]*/gu) ?? []).flatMap(split);
  return new Set(words.flatMap((word) => (COMMON.has(word) ? [] : stemmer(word).slice(0, STEM_CHARS))));
}

/** A skill's words. Those of its name weigh most, and more the fewer they are. */
function weightsOf({ name, description }: { name: string; description: string }): Map<string, number> {
  const [ofName, ofDescription] = [termsOf(name), termsOf(head(description, MAX_DESCRIPTION_CHARS))];
  const weight = DESCRIPTION_WEIGHT * Math.min(1, (USUAL_WORDS / ofDescription.size) ** 0.25);
  return new Map([
    ...[...ofDescription].map((term) => [term, weight] as const),
    ...[...ofName].map((term) => [term, 1 + 1 / ofName.size] as const),
  ]);
}

/**
 * The one or two skills that a request is about, best first, or none. The score is the weight of the words that they
 * share, less the one word that chance explains, against the length of the request. A word that many of the skills
 * have counts for less.
 */
export function matching<Found extends { state: { name: string; description: string } }>(
  request: string,
  skills: Found[],
): Found[] {
  const ends = request.length > 2 * EDGE_CHARS ? `${head(request, EDGE_CHARS)} ${tail(request, EDGE_CHARS)}` : request;
  const terms = [...termsOf(ends)];
  if (terms.length === 0) return [];
  const weighted = skills.map((skill) => ({ skill, weights: weightsOf(skill.state) }));
  const rarities = terms.map((term) => {
    const holders = weighted.filter(({ weights }) => weights.has(term)).length;
    return { term, rarity: 1 - Math.log(Math.max(1, holders)) / Math.log(100 + skills.length) };
  });
  const scored = weighted.map(({ skill, weights }) => {
    const shared = rarities.reduce((sum, { term, rarity }) => sum + rarity * (weights.get(term) ?? 0), 0);
    return { skill, score: (shared - 1) / Math.sqrt(Math.min(terms.length, LONG_REQUEST_WORDS)) };
  });
  const best = scored.sort((a, b) => b.score - a.score).slice(0, 2);
  const floor = Math.max(THRESHOLD, RUNNER_UP * (best[0]?.score ?? 0));
  return best.flatMap(({ skill, score }) => (score >= floor ? [skill] : []));
}
