/** A page or a search can hand back as a link what the model gave it, and that must make no URL known. */

/** What the model has written and sent somewhere, as `skeleton` gives it. */
export interface Written {
  texts: string[];
  /** The words of it that are URLs with more than a host. */
  urls: string[];
}

const MAX_DECODINGS = 3;

/** What is left of a text in any spelling of a URL: with or without scheme, escapes, capitals and punctuation. */
const skeleton = (text: string): string => text.replace(/https?:|[^\p{L}\p{N}]+/gu, '');

function decoded(text: string): string {
  let plain = text;
  for (let round = 0; round < MAX_DECODINGS && plain.includes('%'); round++) {
    plain = plain.replace(/(?:%[\da-f]{2})+/gi, (escapes) =>
      new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split('%'), (hex) => Number.parseInt(hex, 16))),
    );
  }
  return plain.replace(/&amp;/gi, '&').normalize('NFKC').toLowerCase();
}

/** Every string in a call's arguments, however deep. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

export function noteWritten(written: Written, text: string): void {
  const plain = decoded(text);
  written.texts.push(skeleton(plain));
  for (const word of plain.split(/[\s<>"'`]+|(?=https?:\/\/)/)) {
    // With no scheme and no query, it is as likely the name of a file, or of a part of a site to search in.
    const bare = word.replace(/^https?:\/\//, '');
    const isUrl = (bare !== word || bare.includes('?')) && /^[^/?#.]+\.[^/?#]+[/?#]./.test(bare);
    const url = isUrl ? skeleton(bare) : '';
    if (url) written.urls.push(url);
  }
}

/** Whether the model wrote all of `link`, or a URL that `link` only adds to. */
export function isEcho(link: string, { texts, urls }: Written): boolean {
  const bare = skeleton(decoded(link));
  return texts.some((text) => text.includes(bare)) || urls.some((url) => bare.includes(url));
}
