import * as z from 'zod';
import { type Job, runIsolated } from '../../data/isolate.ts';
import type { Dom, DomNode } from './dom.ts';

const Feed = z.object({
  title: z.string(),
  entries: z.array(z.object({ title: z.string(), url: z.string(), date: z.string(), summary: z.string() })),
});
export type Feed = z.infer<typeof Feed>;

const job: Job<Dom & typeof import('html-to-text'), { xml: string; url: string }, Feed> = {
  library: ['linkedom', 'html-to-text'],
  output: Feed,
  advice: 'The feed is too intricate to read.',
  run: ({ DOMParser, compile }, { xml, url }) => {
    const document = new DOMParser().parseFromString(xml, 'text/xml');
    const plain = compile({
      wordwrap: false,
      selectors: [
        { selector: 'img', format: 'skip' },
        { selector: 'a', options: { ignoreHref: true } },
      ],
    });
    const field = (node: DomNode | null, ...names: string[]) =>
      names.map((name) => node?.children.find((it) => it.tagName === name)?.textContent?.trim()).find(Boolean) ?? '';
    const entries = document.querySelectorAll('item, entry').map((entry) => {
      const link = entry.querySelector('link[rel="alternate"], link[href]:not([rel])')?.getAttribute('href');
      const href = link ?? field(entry, 'link');
      return {
        title: field(entry, 'title'),
        url: href && URL.canParse(href, url) ? new URL(href, url).href : '',
        date: field(entry, 'pubDate', 'published', 'updated', 'dc:date'),
        summary: plain(field(entry, 'description', 'summary', 'content', 'content:encoded')),
      };
    });
    return { title: field(document.querySelector('channel, feed'), 'title'), entries };
  },
};

export const isFeed = (xml: string): boolean => /<(?:rss|feed|rdf:RDF)[\s>]/.test(xml.slice(0, 2000));

/** RSS 1 and 2, and Atom. */
export const readFeed = (xml: string, url: string, signal: AbortSignal): Promise<Feed> =>
  runIsolated(job, { xml, url }, signal);

export const feedText = ({ entries }: Feed): string =>
  entries
    .map(({ title, url, date, summary }) =>
      [`## ${url ? `[${title}](${url})` : title}`, date, summary].filter(Boolean).join('\n'),
    )
    .join('\n\n');
