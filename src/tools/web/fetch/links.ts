import { linksIn } from '../../email/links.ts';

const TARGET = /\]\(<?(https?:\/\/(?:[^\s()<>]|\([^\s()]{0,200}\)){1,4000})(?=[\s)>])/g;

/** The whole links in a part of a page: Markdown's, and those that stand in its text. */
export function linksOf(shown: string): string[] {
  // Markdown and JSON both put a backslash before some marks.
  const text = shown.replace(/\\([^\p{L}\p{N}\s])/gu, '$1');
  const targets = [...text.matchAll(TARGET)].flatMap(([, url = '']) => (URL.canParse(url) ? url : []));
  const rest = text.replace(TARGET, ' ');
  return [...new Set([...targets, ...linksIn(rest, rest)])];
}
