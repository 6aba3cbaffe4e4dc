import { keeper } from '../../../core/outside.ts';
import type { ToolContext } from '../../../core/tool.ts';
import type { Page } from './content.ts';

const MAX_CHARS = 12_000_000;
const MAX_PAGES = 50;
const KEEP_MS = 15 * 60_000;

/** The pages that one user has read lately, oldest first. */
const RECENT = keeper(() => {
  const pages = new Map<string, { page: Page; timer: NodeJS.Timeout }>();
  const drop = (key: string): void => {
    clearTimeout(pages.get(key)?.timer);
    pages.delete(key);
  };
  return {
    get: (key: string): Page | undefined => pages.get(key)?.page,
    put(key: string, page: Page): void {
      drop(key);
      pages.set(key, { page, timer: setTimeout(drop, KEEP_MS, key).unref() });
      const size = (): number =>
        [...new Set([...pages.values()].map((it) => it.page))].reduce(
          (sum, it) => sum + it.text.length + (it.whole?.length ?? 0),
          0,
        );
      for (const oldest of pages.keys()) if (pages.size > MAX_PAGES || size() > MAX_CHARS) drop(oldest);
    },
    close: async (): Promise<void> => [...pages.keys()].forEach(drop),
  };
});

type Reader = Pick<ToolContext, 'outside' | 'session'>;

/** The page as this conversation last read it, so that its parts fit together. */
export const recentPage = (name: string, { outside, session }: Reader): Page | undefined =>
  outside.keep(RECENT).get(`${session.id} ${name}`);

/** `names` are such as the URL that was asked for, and the one that this led to. */
export function keepPage(names: string[], page: Page, { outside, session }: Reader): Page {
  for (const name of names) outside.keep(RECENT).put(`${session.id} ${name}`, page);
  return page;
}
