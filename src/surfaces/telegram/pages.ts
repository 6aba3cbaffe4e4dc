import { escaped, type Span } from './spans.ts';

/** One message. `text` is what `html` shows. */
export interface Page {
  html: string;
  text: string;
}

const MAX_CHARS = 4096;
/** Telegram drops the formatting past 100 entities. */
const MAX_TAGS = 100;
/** With 4,096 characters of up to 5 bytes each, this keeps the markup under 32 KiB. */
const MAX_TAG_BYTES = 10_000;

const graphemes = new Intl.Segmenter();

function htmlOf({ text, tags }: Span): string {
  return tags.reduceRight((inner, tag) => `<${tag}>${inner}</${tag.split(' ')[0]}>`, escaped(text));
}

/** How much of `text` to put in `room`: up to the end of a line or else of a word, and never half an emoji. */
function cutOf(text: string, room: number, mustCut: boolean): number {
  const start = text.slice(0, room);
  const gap = start.lastIndexOf('\n') + 1 || (mustCut ? start.lastIndexOf(' ') + 1 : 0);
  if (gap > 0 || !mustCut) return gap;
  const whole = graphemes.segment(text.slice(0, room + 2)).containing(room)?.index;
  return whole || room - Number(/[\ud800-\udbff]$/.test(start));
}

/** Splits into messages that Telegram takes. Formatting is closed at each cut and opened again after it. */
export function pagesOf(spans: Span[]): Page[] {
  const pages: Page[] = [];
  let [html, text, tagCount, tagBytes] = ['', '', 0, 0];
  function turn(): void {
    if (text.trim()) pages.push({ html, text });
    [html, text, tagCount, tagBytes] = ['', '', 0, 0];
  }
  for (const { tags, text: whole } of spans) {
    const bytes = Buffer.byteLength(htmlOf({ text: '', tags }));
    for (let rest = whole; rest; ) {
      if (tagCount + tags.length > MAX_TAGS || tagBytes + bytes > MAX_TAG_BYTES) turn();
      const room = MAX_CHARS - text.length;
      const piece = rest.length <= room ? rest : rest.slice(0, cutOf(rest, room, room > MAX_CHARS / 2));
      if (piece) html += htmlOf({ text: piece, tags });
      text += piece;
      tagCount += tags.length;
      tagBytes += bytes;
      rest = rest.slice(piece.length);
      if (rest) turn();
    }
  }
  turn();
  return pages;
}
