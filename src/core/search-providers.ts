import type { SearchProvider } from './facilities.ts';

export interface ProviderFacts {
  label: string;
  /** What it cannot work without. */
  needs?: 'base_url' | 'api_key';
  /** Who sees the queries. It is said wherever the provider is offered. */
  audience: string;
}

/** Why `web_search` is not permitted, as the model is told it. */
export const NO_PROVIDER =
  'no search provider is chosen; an admin can turn one on in Settings, Web & voice, or with `quiver setup --search keyless`';

export const SEARCH_PROVIDERS: Record<SearchProvider, ProviderFacts> = {
  keyless: {
    label: 'DuckDuckGo, Wikipedia and news feeds',
    audience: 'DuckDuckGo and Wikipedia will see the queries. Headlines come from the BBC and NPR, who will not.',
  },
  searxng: {
    label: 'SearXNG',
    needs: 'base_url',
    audience: 'That server and the engines that it asks will see the queries.',
  },
  brave: { label: 'Brave Search', needs: 'api_key', audience: 'Brave will see the queries.' },
  tavily: { label: 'Tavily', needs: 'api_key', audience: 'Tavily will see the queries.' },
};
