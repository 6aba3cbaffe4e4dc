import { folded } from '../../core/text.ts';

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;

export const wordsOf = (text: string): string[] => folded(text).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** Whether each word of `name` starts a word of `text`. */
export function fits(name: string, text: string): boolean {
  const [wanted, words] = [wordsOf(name), wordsOf(text)];
  const isThere = (start: string): boolean =>
    words.some((word) => (UNSPACED.test(start) ? word.includes(start) : word.startsWith(start)));
  return wanted.length > 0 && wanted.every(isThere);
}
