import { randomInt } from 'node:crypto';

/** Lower-case letters and digits, without those that look alike. */
const ALPHABET = 'abcdefghjkmnpqrstuvwxyz23456789';

/** A random id that a person or a small model can copy without a slip. */
export function shortId(length: number): string {
  return Array.from({ length }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
}
