import { QuiverError } from '../../../core/errors.ts';
import type { SearchProvider, SearchService } from '../../../core/facilities.ts';
import { SEARCH_PROVIDERS } from '../../../core/search-providers.ts';
import { oneLine } from '../../../core/text.ts';
import { brave } from './brave.ts';
import { keyless } from './keyless/index.ts';
import type { Found, Hit, Provider, Query } from './provider.ts';
import { searxng } from './searxng.ts';
import { tavily } from './tavily.ts';

const PROVIDERS: Record<SearchProvider, Provider> = { searxng, brave, tavily, keyless };
const MAX_HITS = 8;
const MAX_URL = 2000;

/** A time with no zone would be read as this machine's, and could move to another day. */
function dayOf(date = ''): string | undefined {
  const time = Date.parse(date);
  return /^\d{4}-\d\d-\d\d/.exec(date)?.[0] ?? (Number.isNaN(time) ? undefined : new Date(time).toJSON().slice(0, 10));
}

function tidy(hits: Hit[]): Hit[] {
  const byUrl = new Map<string, Hit>();
  for (const { title, url, snippet, date } of hits) {
    if (byUrl.size === MAX_HITS) break;
    if (!/^https?:\/\//i.test(url) || url.length > MAX_URL || !URL.canParse(url)) continue;
    const { href, host } = new URL(url);
    if (byUrl.has(href)) continue;
    byUrl.set(href, {
      title: oneLine(title, 150) || host,
      url: href,
      snippet: oneLine(snippet, 300),
      date: dayOf(date),
    });
  }
  return [...byUrl.values()];
}

/** The best hits, each a web address that occurs once. Throws a `QuiverError` that names the cause. */
export async function searchWeb(service: SearchService, query: Query, signal: AbortSignal): Promise<Found> {
  const { hits, notes } = await PROVIDERS[service.provider](query, service, signal);
  return { hits: tidy(hits), notes };
}

/** Makes one real search, and says how it went. Throws where the provider cannot be used. */
export async function trySearch(service: SearchService, signal: AbortSignal): Promise<string> {
  const { hits, notes = [] } = await searchWeb(service, { query: 'weather' }, signal);
  const { label } = SEARCH_PROVIDERS[service.provider];
  if (hits.length === 0)
    throw new QuiverError(`${label} answered, but found nothing for "weather". Check its engines.`);
  return [`${label} answered a test search.`, ...notes].join(' ');
}
