import { createRequire } from 'node:module';
import type { Defuddle } from 'defuddle/node';
import type { parse, serialize } from 'parse5';
import * as z from 'zod';
import { QuiverError } from '../../../core/errors.ts';
import { type Job, runIsolated } from '../../data/isolate.ts';
import type { Dom } from './dom.ts';

/** A page with less text than this, and with scripts, is likely to be filled in by them. */
const SHELL_CHARS = 200;
/** What the pages of bot checks load. Ordinary pages load some of it too, so it counts only where there is little text. */
const WALL = /challenge-platform|cf-chl|captcha-delivery|px-captcha|_Incapsula_|awswaf|anubis_challenge|[eh]captcha/i;
const WALL_CHARS = 600;

interface Library extends Dom {
  Defuddle: typeof Defuddle;
  parse: typeof parse;
  serialize: typeof serialize;
}

const Article = z.object({ title: z.string(), text: z.string(), scripted: z.boolean(), isMain: z.boolean() });

const article = (): Job<Library, { html: string; url: string }, z.infer<typeof Article>> => ({
  // Defuddle exports its entry for Node to `import` alone, though the file is CommonJS.
  library: [
    'linkedom',
    'parse5',
    createRequire(import.meta.url)
      .resolve('defuddle')
      .replace(/index\.js$/, 'node.js'),
  ],
  output: Article,
  advice: '',
  run: async ({ parseHTML, parse, serialize, Defuddle }, { html, url }) => {
    // linkedom does not supply the tags that HTML lets a page leave out.
    const whole = serialize(parse(html));
    const convert = async (options: object) => {
      const { document } = parseHTML(whole);
      const absolute = (href: string, base: string) => (URL.canParse(href, base) ? new URL(href, base).href : base);
      const base = absolute(document.querySelector('base[href]')?.getAttribute('href') ?? '', url);
      for (const link of document.querySelectorAll('a[href]')) {
        const href = link.getAttribute('href') ?? '';
        if (!href.startsWith('#')) link.setAttribute('href', absolute(href, base));
      }
      // A tick in a table is often a picture, and all tabs but one are hidden until they are clicked.
      for (const picture of document.querySelectorAll('td img[alt], th img[alt]'))
        picture.replaceWith(picture.getAttribute('alt') ?? '');
      for (const panel of document.querySelectorAll('[role="tabpanel"]'))
        for (const name of ['hidden', 'aria-hidden', 'style', 'class']) panel.removeAttribute(name);
      const next = document.querySelector('meta[http-equiv="refresh" i]')?.getAttribute('content');
      const target = /url\s*=\s*['"]?([^'"]+)/i.exec(next ?? '')?.[1];
      const scripted = document.querySelector('script:not([type*="json"])') !== null;
      const title = document.querySelector('title')?.textContent;
      const found = await Defuddle(document, url, { markdown: true, useAsync: false, removeImages: true, ...options });
      const onward = target ? `\n\nThis page leads on to ${absolute(target, base)}` : '';
      const byline = [found.author, found.published].filter(Boolean).join(', ');
      const text = `${byline && found.content ? `${byline}\n\n` : ''}${found.content}${onward}`.trim();
      return { title: found.title || title || '', text, scripted };
    };
    const main = await convert({});
    if (main.text.length > 500) return { ...main, isMain: true };
    // A page that is mostly links or a form has no article in it.
    const all = await convert({
      contentSelector: 'body',
      removeExactSelectors: false,
      removePartialSelectors: false,
      removeLowScoring: false,
      removeContentPatterns: false,
    });
    return { ...(all.text.length > main.text.length ? all : main), title: main.title, isMain: false };
  },
});

const bareText: Job<typeof import('html-to-text'), { html: string; url: string }, string> = {
  library: 'html-to-text',
  output: z.string(),
  advice: 'The page is too intricate to read. Use another source.',
  run: ({ convert }, { html, url }) =>
    convert(html, {
      wordwrap: false,
      limits: { maxDepth: 200 },
      selectors: [
        ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
        ...['dt', 'dd', 'option', 'summary'].map((selector) => ({ selector, format: 'block' })),
        { selector: 'img', format: 'skip' },
        { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
        ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
        {
          selector: 'a',
          options: {
            linkBrackets: ['<', '>'],
            pathRewrite: (href: string) => (URL.canParse(href, url) ? new URL(href, url).href : href),
          },
        },
      ],
    }),
};

/** Finding the main content of a page with more tags than this would outlast its time limit. */
const MAX_ARTICLE_TAGS = 30_000;

function hasTooManyTags(html: string): boolean {
  const tag = /<[a-z]/gi;
  for (let seen = 0; seen <= MAX_ARTICLE_TAGS; seen++) if (!tag.test(html)) return false;
  return true;
}

/** A page's main content as Markdown. A stranger decides what this costs, so it runs in a process of its own. */
export async function readHtml(
  html: string,
  url: string,
  signal: AbortSignal,
): Promise<{ title: string; text: string; whole?: string; note?: string }> {
  const [found, whole] = await Promise.all([
    hasTooManyTags(html)
      ? undefined
      : runIsolated(article(), { html, url }, signal).catch((error: unknown) => {
          if (!(error instanceof QuiverError)) throw error;
        }),
    runIsolated(bareText, { html, url }, signal),
  ]);
  if (!found) {
    return {
      title: '',
      text: whole,
      note: 'The page is too large or intricate to lay out, so this is all of its text, plain.',
    };
  }
  const { title, text, scripted } = found;
  if (text.length < WALL_CHARS && WALL.test(html))
    return { title, text, note: 'This may be a check for bots, not the page. Try private_browser, or another source.' };
  if (text.length < SHELL_CHARS && scripted)
    return { title, text, note: 'The page has little text without its scripts. Open it with private_browser.' };
  return { title, text, whole: found.isMain ? whole : undefined };
}
