import * as z from 'zod';
import { Fixable, QuiverError } from '../../../core/errors.ts';
import { addressOf, anyText, ask, CHECK_SETTINGS, jsonOf, keyOf, type Provider, plainText } from './provider.ts';

const NAME = 'Brave Search';
const FRESHNESS = { day: 'pd', week: 'pw', month: 'pm', year: 'py' };

const Section = z
  .object({ results: z.array(z.object({ title: anyText, url: anyText, description: anyText, page_age: anyText })) })
  .nullish();
const Answer = z.object({ type: z.literal('search'), web: Section, news: Section });

export const brave: Provider = async ({ query, time_filter }, service, signal) => {
  const params = { q: query, result_filter: 'web,news', freshness: time_filter && FRESHNESS[time_filter] };
  const url = addressOf(service.base_url ?? 'https://api.search.brave.com', 'res/v1/web/search', params);
  const headers = { accept: 'application/json', 'x-subscription-token': keyOf(NAME, service) };
  const response = await ask(NAME, url, { headers, signal });
  const { status, body } = response;
  if (status === 401 || status === 403 || (status === 422 && body.includes('SUBSCRIPTION_TOKEN_INVALID'))) {
    throw new Fixable(`${NAME} does not accept the API key`, CHECK_SETTINGS);
  }
  if (status === 402) throw new QuiverError(`The ${NAME} plan is used up. An admin can raise its limit.`);
  if (status === 422) throw new QuiverError(`${NAME} does not accept this query. Use fewer than 50 words.`);
  const { web, news } = jsonOf(NAME, response, Answer);
  const results = [...(news?.results.slice(0, 3) ?? []), ...(web?.results ?? [])];
  const hits = results.map(async ({ title, url, description, page_age }) => ({
    title: await plainText(title),
    url,
    snippet: await plainText(description),
    date: page_age,
  }));
  return { hits: await Promise.all(hits) };
};
