import { createHash } from 'node:crypto';

const SUBJECT = /^(?:(?:the )?user|i)(?:( am| is|'m)|( have| has|'ve)| (don't|do not|doesn't|does not)| (\p{L}+?)s?) /u;

/**
 * The same for two texts only where they state the same thing: they may differ in letter case, spacing, sentence
 * punctuation, articles, and "I" against "the user". Every other word, sign and digit counts, and so does their order.
 * Embeddings cannot do this job, since they put "tea over coffee" next to "coffee over tea".
 */
export function wordingKey(text: string): string {
  const plain = text
    .normalize('NFC')
    .replace(/\s+/g, ' ')
    .trim()
    .replaceAll('’', "'")
    .replace(/[.,;!](?= |$)|[。！]$/g, '')
    .replace(/ (?:a(?! few| little)|an|the)(?= )/g, '')
    .toLowerCase()
    .replace(SUBJECT, (_, be, have, not, verb) => `user ${be ? 'is' : have ? 'has' : not ? 'does not' : verb} `)
    .replace(/(^| )(?:my|(?:the )?user's) /g, "$1user's ");
  return createHash('sha256').update(plain, 'utf16le').digest('base64url');
}
