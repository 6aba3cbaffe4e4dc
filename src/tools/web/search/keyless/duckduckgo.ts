/** DuckDuckGo has no API for results, so this reads its page for browsers without scripts. */
import { QuiverError } from '../../../../core/errors.ts';
import { addressOf, ask, type Provider, textOf } from '../provider.ts';

const NAME = 'DuckDuckGo';
const OWN = 'https://html.duckduckgo.com';

/** A link may lead through DuckDuckGo's own redirect. */
function targetOf(href: string): string {
  if (!URL.canParse(href, OWN)) return '';
  const { hostname, searchParams } = new URL(href, OWN);
  return (/(^|\.)duckduckgo\.com$/.test(hostname) && searchParams.get('uddg')) || href;
}

export const duckduckgo: Provider = async ({ query, time_filter }, { base_url = OWN }, signal) => {
  const response = await ask(NAME, addressOf(base_url, 'html/'), {
    method: 'POST',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: new URLSearchParams({ q: query, b: '', df: time_filter?.charAt(0) ?? '' }).toString(),
    timeoutMs: 10_000,
    signal,
  });
  // Its answer to a query that it has nothing for.
  if (response.status === 303) return { hits: [] };
  const challenged = new QuiverError(`${NAME} asks for a captcha, as it does after many searches. Try again later.`);
  if (response.status === 202 || response.status === 403) throw challenged;
  const { parseHTML } = await import('linkedom');
  const { document } = parseHTML(textOf(NAME, response));
  if (document.querySelector('#challenge-form')) throw challenged;
  const hits = [...document.querySelectorAll('.result:not(.result--ad)')].flatMap((result) => {
    const link = result.querySelector('a.result__a');
    const snippet = result.querySelector('.result__snippet')?.textContent ?? '';
    return link ? { title: link.textContent ?? '', url: targetOf(link.getAttribute('href') ?? ''), snippet } : [];
  });
  if (hits.length === 0 && !document.querySelector('#links, .no-results')) {
    throw new QuiverError(`${NAME} answered with a page that holds no list of results.`);
  }
  return { hits };
};
