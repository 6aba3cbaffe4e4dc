/** Publishers' RSS feeds. They are fetched whole and matched here, so the publisher never sees a query. */
import { QuiverError } from '../../../../core/errors.ts';
import { folded } from '../../../../core/text.ts';
import { isFeed, readFeed } from '../../fetch/feed.ts';
import { addressOf, ask, type Provider, textOf } from '../provider.ts';

const DAYS = { day: 1, week: 7, month: 31, year: 366 };
const MAX_ITEMS = 100;

const wordsOf = (text: string): Set<string> => new Set(folded(text).match(/[\p{L}\p{N}]{4,}/gu));

/**
 * Gives the items that hold half of the query's words, where the feed's name counts as part of each. A search of the
 * last day gets the other headlines after them.
 */
function feed(name: string, origin: string, path: string): Provider {
  return async ({ query, time_filter }, { base_url = origin }, signal) => {
    const address = addressOf(base_url, path);
    const xml = textOf(name, await ask(name, address, { timeoutMs: 5000, signal }));
    if (!isFeed(xml)) throw new QuiverError(`${name} answered with something other than a feed.`);
    const { entries } = await readFeed(xml, address.href, signal);
    const since = time_filter ? Date.now() - DAYS[time_filter] * 86_400_000 : 0;
    const wanted = [...wordsOf(query)];
    const hits = entries
      .slice(0, MAX_ITEMS)
      .map(({ title, summary, url, date }) => {
        const hit = { title: `${title} - ${name}`, snippet: summary, url, date };
        const words = wordsOf(`${hit.title} ${summary}`);
        return { hit, share: wanted.filter((word) => words.has(word)).length / (wanted.length || 1) };
      })
      .filter(({ share, hit }) => Date.parse(hit.date) >= since && (share >= 0.5 || time_filter === 'day'))
      .sort((a, b) => b.share - a.share)
      .map(({ hit }) => hit);
    return { hits };
  };
}

export const FEEDS = [
  feed('BBC News', 'https://feeds.bbci.co.uk', 'news/world/rss.xml'),
  feed('NPR News', 'https://feeds.npr.org', '1001/rss.xml'),
];
