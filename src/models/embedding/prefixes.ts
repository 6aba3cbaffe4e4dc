import type { Embeddable } from '../../core/embedding.ts';

const INSTRUCTED = 'Instruct: Given a message, retrieve the facts that are relevant to it\nQuery: ';

/** What each family of models was trained to find before a text. The first that matches the name counts. */
const PREFIXES: [RegExp, Partial<Record<Embeddable['role'], string>>][] = [
  [/qwen3-embedding|\be5-.*instruct/i, { query: INSTRUCTED }],
  [/\be5-/i, { query: 'query: ', passage: 'passage: ' }],
  [/nomic-embed-text/i, { query: 'search_query: ', passage: 'search_document: ' }],
  [/embedding-?gemma/i, { query: 'task: search result | query: ', passage: 'title: none | text: ' }],
  [/arctic-embed(2|.*v2)/i, { query: 'query: ' }],
  [
    /arctic-embed|mxbai-embed-large|\bbge-(small|base|large)(?!-zh)/i,
    { query: 'Represent this sentence for searching relevant passages: ' },
  ],
];

export function prefixed(model: string, { text, role }: Embeddable): string {
  return (PREFIXES.find(([name]) => name.test(model))?.[1][role] ?? '') + text;
}
