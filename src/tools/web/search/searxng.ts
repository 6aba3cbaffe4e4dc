import * as z from 'zod';
import { Fixable, QuiverError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { addressOf, anyText, ask, CHECK_SETTINGS, jsonOf, type Provider } from './provider.ts';

const Answer = z.object({
  results: z.array(z.object({ title: anyText, url: anyText, content: anyText, publishedDate: anyText })),
  /** Wikipedia's hit comes as one of these, and not among the results. */
  infoboxes: z.array(z.object({ infobox: anyText, id: anyText, content: anyText })).catch([]),
  unresponsive_engines: z.array(z.array(anyText)).catch([]),
});

export const searxng: Provider = async ({ query, time_filter }, { base_url }, signal) => {
  if (!base_url) throw new Fixable('SearXNG needs an address, and none is set', CHECK_SETTINGS);
  const params = { q: query, format: 'json', time_range: time_filter };
  const response = await ask('SearXNG', addressOf(base_url.replace(/\/search\/?$/, ''), 'search', params), { signal });
  if (response.status === 403) {
    throw new Fixable(
      'SearXNG refuses to answer in JSON (403)',
      'Its admin must add json to search.formats in its settings.yml, and restart it.',
    );
  }
  const { results, infoboxes, unresponsive_engines } = jsonOf('SearXNG', response, Answer);
  const hits = [
    ...infoboxes.map(({ infobox, id, content }) => ({ title: infobox, url: id, snippet: content })),
    ...results.map(({ title, url, content, publishedDate }) => ({ title, url, snippet: content, date: publishedDate })),
  ];
  if (hits.length === 0 && unresponsive_engines.length > 0) {
    const failures = oneLine(unresponsive_engines.map((failure) => failure.slice(0, 2).join(': ')).join('; '), 300);
    throw new QuiverError(
      `SearXNG is running, but got no results, and these engines did not answer it: ${failures}. Try again later.`,
    );
  }
  return { hits };
};
