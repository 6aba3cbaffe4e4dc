import { count, joined, oneLine } from '../../../core/text.ts';
import type { ToolResult } from '../../../core/tool.ts';
import { bestPassages } from '../../extract/passages.ts';
import type { Page } from './content.ts';
import { linksOf } from './links.ts';
import { partOf } from './part.ts';

/** Room for the line that says how to read on. */
const FOOT_CHARS = 150;
const WHOLE_CHARS = 3000;

const headOf = ({ title, url, note }: Page): string =>
  [title && `# ${title}`, oneLine(url, 500), note && `[${note}]`].filter(Boolean).join('\n');

interface Excerpt {
  shown: string;
  foot: string;
  next?: number;
}

function fromOffset({ text }: Page, offset: number, room: number): Excerpt {
  const { shown, next } = partOf(text, offset, room);
  return {
    shown,
    next,
    foot: next ? `[${count(text.length - next)} more characters. Go on with offset ${next}, or give a query.]` : '',
  };
}

/** A short page is given whole, since a query can miss what it was meant to find. */
function matching(page: Page, query: string, room: number): Excerpt {
  if (page.text.length <= Math.min(room, WHOLE_CHARS)) return fromOffset(page, 0, room);
  const parts = page.pages ?? [{ heading: '[…]', text: page.text }];
  const found = bestPassages(
    parts.map(({ text }) => text),
    query,
    room,
  );
  if (found.length === 0) {
    const start = fromOffset(page, 0, Math.min(room, WHOLE_CHARS));
    return { ...start, foot: `[Nothing matches the query, so this is the start.] ${start.foot}` };
  }
  return {
    shown: found.map(({ part, text }) => `${parts[part]?.heading}\n${text}`).join('\n\n'),
    foot: `[Only passages that match, of ${count(page.text.length)} characters. Leave out query to read all.]`,
  };
}

/** One part of a page, or its passages that match `query`, within `maxChars`. */
export function present(
  page: Page,
  { query, offset = 0 }: { query?: string; offset?: number },
  maxChars: number,
): ToolResult {
  const top = headOf(page);
  const room = Math.max(200, maxChars - top.length - FOOT_CHARS);
  const { shown, foot, next } =
    query?.trim() && offset === 0 ? matching(page, query, room) : fromOffset(page, offset, room);
  return {
    text: joined(top, shown || '[It has no text.]', foot),
    data: { url: page.url, title: page.title, length: page.text.length, next_offset: next },
    links: [page.url, ...linksOf(shown)],
    sources: [{ url: page.url, title: page.title || page.url, read: true }],
  };
}
