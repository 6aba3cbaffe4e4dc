import { stemmer } from 'stemmer';

/** Only the start and end of a long request are ranked: what lies between is pasted material, not the ask. */
const EDGE_CHARS = 600;
const GRAM = 4;
/** The pieces of a word together count about as much as the word. */
const GRAMS_WEIGHT = 0.9;

/** Things that matter for their shape, whatever their letters. */
const SHAPES: [RegExp, string][] = [
  [/\b(?:https?:\/\/|www\.)\S+/g, ' shapeurl '],
  [/\b[\w.+-]+@[\w-]+\.[\w.]+/g, ' shapemail '],
  [/[\w~./-]*\w\.([a-z][a-z\d]{0,4})\b/g, ' shapefile $1 '],
  [/\d\s*[-+*/^×÷%]\s*\(?\d/g, ' 0 shapesum '],
  [/\d+/g, '0'],
];

/** Scripts without spaces are split into pairs of characters. */
const WORD =
  /(?=([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{2})).|[^\P{L}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+|0/gu;

const NOT_ASCII = /[^\t\n\r -~]/;

export function wordsOf(text: string): string[] {
  const ends = text.length > 2 * EDGE_CHARS ? `${text.slice(0, EDGE_CHARS)} ${text.slice(-EDGE_CHARS)}` : text;
  let plain = ends
    .toLowerCase()
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  for (const [shape, token] of SHAPES) plain = plain.replace(shape, token);
  // The same words, without the cost of the expression for all scripts.
  if (!NOT_ASCII.test(plain)) return plain.match(/[a-z]+|0/g) ?? [];
  return Array.from(plain.matchAll(WORD), (match) => match[1] ?? match[0]);
}

/** A word's stem, and its pieces, which carry typos, inflection and kindred languages. */
export function featuresOf(word: string): { name: string; weight: number }[] {
  const features = [{ name: `=${stemmer(word)}`, weight: 1 }];
  if (word.length < GRAM || word.startsWith('shape')) return features;
  const padded = ` ${word} `;
  const grams = padded.length - GRAM + 1;
  for (let start = 0; start < grams; start++) {
    features.push({ name: padded.slice(start, start + GRAM), weight: GRAMS_WEIGHT / Math.sqrt(grams) });
  }
  return features;
}
