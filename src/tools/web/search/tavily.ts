import * as z from 'zod';
import { Fixable, QuiverError } from '../../../core/errors.ts';
import { addressOf, anyText, ask, CHECK_SETTINGS, jsonOf, keyOf, type Provider } from './provider.ts';

const NAME = 'Tavily';
/** The limit of the plan, and that of paying as you go. */
const USED_UP = [432, 433];

const Answer = z.object({
  results: z.array(z.object({ title: anyText, url: anyText, content: anyText, published_date: anyText })),
});

export const tavily: Provider = async ({ query, time_filter }, service, signal) => {
  const response = await ask(NAME, addressOf(service.base_url ?? 'https://api.tavily.com', 'search'), {
    method: 'POST',
    headers: { authorization: `Bearer ${keyOf(NAME, service)}`, 'content-type': 'application/json' },
    body: JSON.stringify({ query, max_results: 8, time_range: time_filter }),
    signal,
  });
  if (response.status === 401) throw new Fixable(`${NAME} does not accept the API key`, CHECK_SETTINGS);
  if (USED_UP.includes(response.status)) {
    throw new QuiverError(`The ${NAME} plan is used up. An admin can raise its limit.`);
  }
  const { results } = jsonOf(NAME, response, Answer);
  return {
    hits: results.map(({ title, url, content, published_date }) => ({
      title,
      url,
      snippet: content,
      date: published_date,
    })),
  };
};
