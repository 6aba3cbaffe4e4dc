/**
 * A count for deciding what fits, which needs no tokenizer and errs on the high side. Words run near four letters a
 * token, while digits, punctuation and other scripts take far more.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const isLetter = (code | 32) >= 97 && (code | 32) <= 122;
    if (isLetter) tokens += 0.25;
    else if (code === 32) tokens += 0.1;
    else tokens += code > 0x2e7f ? 1 : 0.6;
  }
  return Math.ceil(tokens);
}
