import type { LlamaVocabulary } from './llama.ts';

/** A Unicode noncharacter, reserved for uses such as this. No token spans one, and the model never sees it. */
const SEAM = '\uFDD0';
const DECODING_CONTEXT = 4;
const MAX_CHARACTER_BYTES = 4;

export interface Tokenizer {
  /** What a chat template knows as `bos_token` and `eos_token`. */
  readonly bos: string;
  readonly eos: string;
  /** Marks `text` so that `encode` spells out any special token in it. All that is not Quiver's own goes through it. */
  guard(text: string): string;
  /** Tokens for text that continues a prompt. */
  encode(text: string): number[];
  /** Tokens for a whole prompt. */
  encodePrompt(text: string): number[];
  isControl(token: number): boolean;
  /** A function from each generated token to its text, which is empty until a character is complete. */
  decoder(): (token: number) => string;
}

/**
 * Matches the first character of each special token. User-defined ones such as `</tool_response>` count too:
 * llama.cpp finds those in any text, even when it is told not to parse special tokens.
 */
function specialStarts(vocabulary: LlamaVocabulary): RegExp {
  const patterns: string[] = [];
  for (const token of vocabulary.iterateAllTokens()) {
    const { control, userDefined, unknown } = vocabulary.getTokenAttributes(token);
    const text = control || userDefined || unknown ? vocabulary.detokenize([token], true).trim() : '';
    if (text) patterns.push(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  }
  return new RegExp(`(?=${patterns.join('|') || '$'}).`, 'gsu');
}

export function createTokenizer(vocabulary: LlamaVocabulary): Tokenizer {
  const specials = specialStarts(vocabulary);
  const { bos, bosString, eosString, shouldPrependBosToken } = vocabulary.tokens;
  const encode = (text: string, isStart: boolean): number[] =>
    text
      .split(SEAM)
      .flatMap((part, index) =>
        vocabulary.tokenize(part, true, isStart && index === 0 ? undefined : 'trimLeadingSpace'),
      );
  return {
    bos: bosString ?? '',
    eos: eosString ?? '',
    guard: (text) => text.replaceAll(SEAM, '').replace(specials, `$&${SEAM}`),
    encode: (text) => encode(text, false),
    encodePrompt(text) {
      const tokens = encode(text, true);
      return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
    },
    isControl: (token) => vocabulary.getTokenAttributes(token).control,
    decoder() {
      let before: number[] = [];
      let pending: number[] = [];
      return (token) => {
        pending.push(token);
        const text = vocabulary.detokenize(pending, true, before);
        if (text.endsWith('\uFFFD') && pending.length < 2 * MAX_CHARACTER_BYTES) return '';
        before = [...before, ...pending].slice(-DECODING_CONTEXT);
        pending = [];
        return text;
      };
    },
  };
}
