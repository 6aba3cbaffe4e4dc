import { stripComments } from 'jsonc-parser';

const STRING_OR_TRAILING_COMMA = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|,(?=\s*[\]}])/g;

/**
 * `text` with its comments and trailing commas blanked out. Nothing is parsed, so big integers and JSON Lines stay
 * as they are, and jq's errors keep their line.
 */
export function plainJson(text: string): string {
  return stripComments(text, ' ').replace(STRING_OR_TRAILING_COMMA, (match) => (match === ',' ? ' ' : match));
}
