import { Fixable, QuiverError } from '../../../../core/errors.ts';
import type { Found, Provider } from '../provider.ts';
import { duckduckgo } from './duckduckgo.ts';
import { FEEDS } from './headlines.ts';
import { wikipedia } from './wikipedia.ts';

/** Each source has this many places at the top. What is left of any fills the rest. */
const SOURCES = [
  { search: duckduckgo, places: 4 },
  { search: wikipedia, places: 1 },
  ...FEEDS.map((search) => ({ search, places: 2 })),
];

function asNote(error: unknown): Found {
  if (!(error instanceof QuiverError)) throw error;
  return { hits: [], notes: [error instanceof Fixable ? `${error.summary}.` : error.message] };
}

/** Fails only where a source failed and the others found nothing. */
export const keyless: Provider = async (query, service, signal) => {
  const answers = await Promise.all(
    SOURCES.map(async ({ search, places }) => ({ places, ...(await search(query, service, signal).catch(asNote)) })),
  );
  signal.throwIfAborted();
  const hits = [
    ...answers.flatMap(({ hits, places }) => hits.slice(0, places)),
    ...answers.flatMap(({ hits, places }) => hits.slice(places)),
  ];
  const notes = answers.flatMap(({ notes = [] }) => notes);
  if (hits.length === 0 && notes.length > 0) throw new QuiverError(`Nothing was found. ${notes.join(' ')}`);
  return { hits, notes };
};
