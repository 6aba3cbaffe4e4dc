import type { Tool } from '../core/tool.ts';
import { featuresOf, wordsOf } from './features.ts';
import followUps from './follow-ups.json' with { type: 'json' };
import smallTalk from './small-talk.json' with { type: 'json' };

export interface Ranking {
  /** Tools that share anything with the request, best first. Scores lie between 0 and about 1. */
  tools: { tool: Tool; score: number }[];
  /** The score of needing no tool at all. */
  smallTalk: number;
  /** The score of being a question about what has already been said. */
  followUp: number;
}

export type Ranker = (request: string) => Ranking;

type Vector = Map<string, number>;

/** A word weighs more the more of the texts hold it, but less than in proportion. */
function vectorOf(texts: string[]): Vector {
  const counts = new Map<string, number>();
  for (const text of texts) {
    for (const word of new Set(wordsOf(text))) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  const vector: Vector = new Map();
  for (const [word, count] of counts) {
    for (const { name: feature, weight } of featuresOf(word)) {
      vector.set(feature, (vector.get(feature) ?? 0) + weight * (1 + Math.log(count)));
    }
  }
  return vector;
}

function textsOf(tool: Tool): string[] {
  const names = [tool.name, ...(tool.aliases ?? [])].join(' ');
  return [names, `${names} ${tool.description}`, ...tool.examples];
}

/**
 * Ranks by the words and pieces of words that a request shares with each tool's names, description and examples,
 * weighted by TF-IDF.
 * Small talk and follow-up questions compete as two more tools, which gives every score something to be measured against.
 */
export function createRanker(tools: Tool[]): Ranker {
  const vectors = [...tools.map((tool) => vectorOf(textsOf(tool))), vectorOf(smallTalk), vectorOf(followUps)];
  const postings = new Map<string, { document: number; weight: number }[]>();
  vectors.forEach((vector, document) => {
    for (const [feature, weight] of vector) {
      const list = postings.get(feature);
      if (list) list.push({ document, weight });
      else postings.set(feature, [{ document, weight }]);
    }
  });
  const rarity = (feature: string): number => Math.log(1 + vectors.length / (postings.get(feature)?.length ?? 1));
  const lengthOf = (vector: Vector): number => {
    let squares = 0;
    for (const [feature, weight] of vector) squares += (weight * rarity(feature)) ** 2;
    return Math.sqrt(squares) || 1;
  };
  // One length for all, or a tool with many unlike uses, such as the shell, would be marked down for its examples.
  const usualLength = vectors.reduce((sum, vector) => sum + lengthOf(vector), 0) / vectors.length;

  return (request) => {
    const query = vectorOf([request]);
    const sums = new Float64Array(vectors.length);
    for (const [feature, queryWeight] of query) {
      const factor = queryWeight * rarity(feature) ** 2;
      for (const { document, weight } of postings.get(feature) ?? []) {
        sums[document] = (sums[document] ?? 0) + factor * weight;
      }
    }
    const queryLength = lengthOf(query);
    const scoreOf = (document: number): number => (sums[document] ?? 0) / (queryLength * usualLength);
    return {
      tools: tools
        .map((tool, document) => ({ tool, score: scoreOf(document) }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score),
      smallTalk: scoreOf(tools.length),
      followUp: scoreOf(tools.length + 1),
    };
  };
}
