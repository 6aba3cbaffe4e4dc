import type { Tool } from '../core/tool.ts';
import followUps from './follow-ups.json' with { type: 'json' };
import smallTalk from './small-talk.json' with { type: 'json' };
import { holders, indexOf, lengthsOf, productsWith, type TextIndex, type Vector, vectorOf } from './text-index.ts';

/** No offer or search has a use for more of the foreign tools. */
const MAX_FOREIGN = 40;
/** Brings a match with a description to the scale of a match with examples. */
const FOREIGN_SCALE = 0.6;
/** What the best of the foreign tools scores for a request that needs none. It grows with their number. */
const CHANCE = { ofOne: 0.06, perTenfold: 0.015 };
/** A foreign tool is measured against this much of its own length, and for the rest against the usual one. */
const OWN_LENGTH = 0.6;
/** A server makes a catalog for every run, nearly always of the same tools. */
const KEPT_INDEXES = 4;

export interface Ranking {
  /** Tools that share anything with the request, best first. Scores lie between 0 and about 1. */
  tools: { tool: Tool; score: number }[];
  /** The score of needing no tool at all. */
  smallTalk: number;
  /** The score of being a question about what has already been said. */
  followUp: number;
  /** The score that some foreign tool reaches by chance. */
  chance: number;
}

/** An index as JSON, with the names of the tools that it is of. */
export interface PackedIndex extends Record<'starts' | 'documents' | 'weights', number[]> {
  names: string[];
  features: string[];
}

export type Ranker = (request: string, among?: (tool: Tool) => boolean) => Ranking;

interface Measured {
  tools: Tool[];
  index: TextIndex;
  lengths: Float64Array;
  usualLength: number;
}

const kept: Measured[] = [];

const isSame = (a: Tool, b: Tool | undefined): boolean =>
  a === b ||
  (a.foreign !== undefined && b?.foreign !== undefined && a.name === b.name && a.description === b.description);

const rarityIn = (index: TextIndex, id: number | undefined): number =>
  Math.log(1 + index.size / (holders(index, id) || 1));

function measured(tools: Tool[], build: () => TextIndex): Measured {
  const place = kept.findIndex(
    (it) => it.tools.length === tools.length && it.tools.every((tool, at) => isSame(tool, tools[at])),
  );
  let [entry] = place < 0 ? [] : kept.splice(place, 1);
  if (!entry) {
    const index = build();
    const lengths = lengthsOf(index, (id) => rarityIn(index, id));
    entry = { tools, index, lengths, usualLength: lengths.reduce((sum, length) => sum + length, 0) / index.size };
  }
  kept.unshift(entry);
  kept.splice(KEPT_INDEXES);
  return entry;
}

function textsOf(tool: Tool): string[] {
  const names = [tool.name, ...(tool.aliases ?? [])].join(' ');
  return [names, `${names} ${tool.description}`, ...tool.examples];
}

const ownIndex = (tools: Tool[]): TextIndex => indexOf([...tools.map(textsOf), smallTalk, followUps]);

export function packIndex(tools: Tool[]): PackedIndex {
  const { ids, starts, documents, weights } = ownIndex(tools);
  return {
    names: tools.map(({ name }) => name),
    features: [...ids.keys()],
    starts: [...starts],
    documents: [...documents],
    weights: Array.from(weights, (weight) => Number(weight.toFixed(4))),
  };
}

function unpacked(packed: PackedIndex | undefined, tools: Tool[]): TextIndex | undefined {
  if (packed?.names.join() !== tools.map(({ name }) => name).join()) return undefined;
  const ids = new Map<string, number>();
  packed.features.forEach((feature, id) => void ids.set(feature, id));
  return {
    size: tools.length + 2,
    ids,
    starts: new Uint32Array(packed.starts),
    documents: new Uint32Array(packed.documents),
    weights: new Float32Array(packed.weights),
  };
}

function foreignTextsOf({ name, description }: Tool): string[] {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
  return [words, `${words} ${description}`];
}

/** The best of `tools`, in one pass that sorts nothing. */
function best(tools: Tool[], scores: Float64Array, among: (tool: Tool) => boolean): Ranking['tools'] {
  const top: Ranking['tools'] = [];
  let least = 0;
  for (let document = 0; document < tools.length; document++) {
    const score = scores[document] ?? 0;
    const tool = tools[document];
    if (score <= least || !tool || !among(tool)) continue;
    top.splice(top.findLastIndex((it) => it.score >= score) + 1, 0, { tool, score });
    top.splice(MAX_FOREIGN);
    least = top[MAX_FOREIGN - 1]?.score ?? 0;
  }
  return top;
}

/**
 * Foreign tools have no examples, so they have an index of their own, and leave the scores of the others as they are.
 * Descriptions cannot tell that "what" or "please" says little; the examples in `requests` can.
 */
function foreignScores(tools: Tool[], requests: TextIndex): (query: Vector) => Float64Array {
  const { index, lengths, usualLength } = measured(tools, () => indexOf(tools.map(foreignTextsOf)));
  const share = (of: TextIndex, feature: string): number => rarityIn(of, of.ids.get(feature)) / rarityIn(of, undefined);
  const rarity = (feature: string): number =>
    rarityIn(index, undefined) * Math.min(share(index, feature), share(requests, feature));
  const scales = lengths.map((length) => FOREIGN_SCALE / (OWN_LENGTH * length + (1 - OWN_LENGTH) * usualLength));
  return (query) => {
    const scores = productsWith(index, query, rarity);
    for (let at = 0; at < scores.length; at++) scores[at] = (scores[at] ?? 0) * (scales[at] ?? 0);
    return scores;
  };
}

/**
 * Ranks by the words and pieces of words that a request shares with each tool's names, description and examples,
 * weighted by TF-IDF.
 * Small talk and follow-up questions compete as two more tools, which gives every score something to be measured against.
 */
export function createRanker(tools: Tool[], stored?: () => PackedIndex | undefined): Ranker {
  const [own, foreign] = [tools.filter((tool) => !tool.foreign), tools.filter((tool) => tool.foreign)];
  const { index, usualLength } = measured(own, () => unpacked(stored?.(), own) ?? ownIndex(own));
  const scoreForeign = foreign.length > 0 ? foreignScores(foreign, index) : undefined;

  return (request, among = () => true) => {
    const query = vectorOf(request);
    const sums = productsWith(index, query, (feature) => rarityIn(index, index.ids.get(feature)));
    // One length for all, or a tool with many unlike uses, such as the shell, would be marked down for its examples.
    const scoreOf = (document: number): number => (sums[document] ?? 0) / usualLength;
    return {
      tools: own
        .map((tool, document) => ({ tool, score: scoreOf(document) }))
        .filter(({ tool, score }) => score > 0 && among(tool))
        .concat(scoreForeign ? best(foreign, scoreForeign(query), among) : [])
        .sort((a, b) => b.score - a.score),
      smallTalk: scoreOf(own.length),
      followUp: scoreOf(own.length + 1),
      chance: CHANCE.ofOne + CHANCE.perTenfold * Math.log10(foreign.length || 1),
    };
  };
}
