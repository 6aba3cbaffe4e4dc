import { isRecord } from '../../core/json.ts';
import type { Input, Parse } from './input.ts';
import { readJsonString, type StringReader } from './strings.ts';

const MAX_DEPTH = 64;
const NUMBER = /^-?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const WORDS = new Map<string, unknown>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['none', null],
]);

/** After whole arguments, one of these shows that only the call's outer brace is missing. */
const CALL_ENDS = ['</tool_call>', '```'];

/** Reads items, parted by commas, up to and including `closer`. Gives undefined as soon as `readItem` does. */
export function* readItems<Item>(
  input: Input,
  closer: string,
  readItem: (index: number) => Parse<Item | undefined>,
  mayEndCall?: (last: Item) => boolean,
): Parse<Item[] | undefined> {
  const items: Item[] = [];
  while (!(yield* input.token(closer))) {
    const item = yield* readItem(items.length);
    if (item === undefined) return undefined;
    items.push(item);
    if ((yield* input.token(',')) || (yield* input.sees([closer]))) continue;
    return mayEndCall?.(item) && (yield* input.sees(CALL_ENDS)) ? items : undefined;
  }
  return items;
}

function* readEntry(input: Input, readString: StringReader, depth: number): Parse<[string, unknown] | undefined> {
  const key = (yield* input.span(/[\p{L}\p{N}_$.-]*/uy)) || (yield* readString(input));
  if (key === undefined || !(yield* input.token(':'))) return undefined;
  const value = yield* readLiteral(input, readString, depth);
  return value === undefined ? undefined : [key, value];
}

function wordValue(word: string): unknown {
  if (!NUMBER.test(word)) return WORDS.get(word.toLowerCase());
  // A long id would lose digits as a number.
  return /^-?\d+$/.test(word) && !Number.isSafeInteger(Number(word)) ? word : Number(word);
}

/**
 * Reads one value as JSON, Python or Gemma writes it; they differ mainly in their strings. Bare keys and trailing commas
 * are accepted, since nothing is lost by them. Gives undefined for a value that is broken or does not end.
 */
export function* readLiteral(input: Input, readString: StringReader = readJsonString, depth = 0): Parse<unknown> {
  if (depth > MAX_DEPTH) return undefined;
  const bracket = yield* input.token('{', '[', '(');
  if (bracket === '{') {
    const entries = yield* readItems(
      input,
      '}',
      () => readEntry(input, readString, depth + 1),
      ([, value]) => depth === 0 && isRecord(value),
    );
    return entries && Object.fromEntries(entries);
  }
  if (bracket) {
    return yield* readItems(input, bracket === '[' ? ']' : ')', () => readLiteral(input, readString, depth + 1));
  }
  const start = input.offset;
  const text = yield* readString(input);
  return input.offset > start ? text : wordValue(yield* input.span(/[\w.+-]*/y));
}
