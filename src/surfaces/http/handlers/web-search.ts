import { nextSearch, saveSearch } from '../../../config/facilities.ts';
import { searchVariables } from '../../../config/layers.ts';
import { Conflict, rethrowForApp } from '../../../core/errors.ts';
import type { SearchProvider, SearchService } from '../../../core/facilities.ts';
import { SEARCH_PROVIDERS } from '../../../core/search-providers.ts';
import { addressOf } from '../../../models/remote/endpoint.ts';
import { trySearch } from '../../../tools/web/search/search.ts';
import type { ResponseOf } from '../api/index.ts';
import type { webSearchRoutes } from '../api/web-search.ts';
import type { Handlers, Server } from '../handler.ts';

function lock(): string | undefined {
  const [key] = Object.keys(searchVariables(process.env));
  return (
    key && `The server was started with QUIVER_WEB_SEARCH_${key.toUpperCase()}. Start it without that to choose here.`
  );
}

const shown = (baseUrl: string | undefined): string | null =>
  baseUrl ? addressOf({ baseUrl, apiKey: undefined }) : null;

function stateOf(server: Server): ResponseOf<'GET /api/web-search'> {
  const { facilities, searchDeclined } = server.config();
  const { provider, base_url, api_key } = facilities.search ?? {};
  return {
    provider: provider ?? (searchDeclined ? 'none' : null),
    baseUrl: shown(base_url),
    hasKey: api_key !== undefined,
    locked: lock() ?? null,
  };
}

/** An address is shown without its credentials, and those stay when it comes back unchanged. */
function serviceOf(
  server: Server,
  { provider, baseUrl, apiKey }: { provider: SearchProvider; baseUrl?: string; apiKey?: string },
): SearchService {
  const { search } = server.config().facilities;
  const base_url = baseUrl === shown(search?.base_url) ? search?.base_url : baseUrl;
  return nextSearch(search, { provider, base_url, api_key: apiKey });
}

export const webSearchHandlers: Handlers<keyof typeof webSearchRoutes> = {
  'GET /api/web-search': async ({ server }) => stateOf(server),
  async 'PUT /api/web-search'({ server, body: { provider, ...rest } }) {
    const locked = lock();
    if (locked) throw new Conflict(locked);
    const service = provider === 'none' ? undefined : serviceOf(server, { provider, ...rest });
    if (service && SEARCH_PROVIDERS[service.provider].needs) {
      await trySearch(service, server.closing).catch(rethrowForApp);
    }
    await saveSearch(server.config().home, service ?? { provider });
    return stateOf(server);
  },
  'POST /api/web-search/test': async ({ server, body }) => ({
    message: await trySearch(serviceOf(server, body), server.closing).catch(rethrowForApp),
  }),
};
