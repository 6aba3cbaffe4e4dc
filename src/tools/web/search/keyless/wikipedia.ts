import * as z from 'zod';
import { addressOf, anyText, ask, jsonOf, type Provider, plainText } from '../provider.ts';

const Answer = z.object({ query: z.object({ search: z.array(z.object({ title: z.string(), snippet: anyText })) }) });

export const wikipedia: Provider = async ({ query, time_filter }, service, signal) => {
  // An article has no day of publication to filter by.
  if (time_filter) return { hits: [] };
  const base = service.base_url ?? 'https://en.wikipedia.org';
  const params = { action: 'query', list: 'search', srsearch: query, srlimit: '5', format: 'json' };
  const headers = { 'user-agent': 'Quiver/0.1 (a self-hosted assistant; one request for each search by its user)' };
  const response = await ask('Wikipedia', addressOf(base, 'w/api.php', params), { headers, timeoutMs: 10_000, signal });
  const hits = jsonOf('Wikipedia', response, Answer).query.search.map(async ({ title, snippet }) => ({
    title: `${title} - Wikipedia`,
    url: addressOf(base, `wiki/${title.replaceAll(' ', '_').replaceAll('%', '%25')}`).href,
    snippet: await plainText(snippet),
  }));
  return { hits: await Promise.all(hits) };
};
