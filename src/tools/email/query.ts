import type { SearchObject } from 'imapflow';
import { UsageError } from '../../core/errors.ts';

const MAX_TERMS = 30;
const ADDRESS = /^[^\s@<>]+@[^\s@<>.]+(\.[^\s@<>.]+)+$/;
const TERM = /(?:(from|to|cc|subject|is|after|since|before):\s*)?(?:"([^"]*)"|(\S+))/giu;

const STATES = new Map<string, SearchObject>([
  ['unread', { seen: false }],
  ['read', { seen: true }],
  ['flagged', { flagged: true }],
  ['starred', { flagged: true }],
  ['answered', { answered: true }],
  ['done', { keyword: '$Done' }],
  ['undone', { unKeyword: '$Done' }],
]);

function dayOf(operator: string, text: string): Date {
  const iso = text.replaceAll('/', '-');
  const day = new Date(`${iso}T00:00:00Z`);
  if (Number.isNaN(day.getTime()) || day.toISOString().slice(0, 10) !== iso)
    throw new UsageError(`Write the day in full, as ${operator}:2026-01-31.`);
  return day;
}

function criterion(operator: string | undefined, text: string): SearchObject {
  // IMAP's own TEXT key would also match the routing headers, which the user never sees.
  if (!operator) return { or: [{ subject: text }, { from: text }, { to: text }, { cc: text }, { body: text }] };
  if (operator === 'before') return { sentBefore: dayOf(operator, text) };
  if (operator === 'after' || operator === 'since') return { sentSince: dayOf(operator, text) };
  if (operator !== 'is') return { [operator]: text };
  const state = STATES.get(text.toLowerCase());
  if (!state) throw new UsageError(`After "is:" comes one of: ${[...STATES.keys()].join(', ')}.`);
  return state;
}

function termsOf(query: string): { operator: string | undefined; text: string }[] {
  return [
    ...query
      .normalize('NFC')
      .replace(/\p{Cc}/gu, ' ')
      .matchAll(TERM),
  ].map(([, operator, phrase, word]) => ({ operator: operator?.toLowerCase(), text: (phrase ?? word ?? '').trim() }));
}

/** The whole addresses that a query asks for. A server matches any part of a header, so ann@ finds joann@ too. */
export const addressesIn = (query: string): { field: 'from' | 'to' | 'cc'; address: string }[] =>
  termsOf(query).flatMap(({ operator: field, text }) =>
    (field === 'from' || field === 'to' || field === 'cc') && ADDRESS.test(text)
      ? { field, address: text.toLowerCase() }
      : [],
  );

/** What a message must satisfy, all of it. Throws for a query with nothing in it, which a server would take to match everything. */
export function parseQuery(query: string): SearchObject[] {
  const terms = termsOf(query);
  if (terms.length === 0 || terms.some(({ text }) => !text))
    throw new UsageError('The query, or a part of it, is blank and so matches nothing. Give words to look for.');
  if (terms.length > MAX_TERMS)
    throw new UsageError(`A query can have at most ${MAX_TERMS} words. Keep the telling ones.`);
  return terms.map(({ operator, text }) => criterion(operator, text));
}

/** imapflow takes each key once in an object and has no `and`, so this says that none of them fails. */
export const allOf = (criteria: SearchObject[]): SearchObject =>
  criteria.length === 0 ? { deleted: false } : { deleted: false, not: { or: criteria.map((not) => ({ not })) } };
