import { bareName, type Format, readName, section } from '../format.ts';
import { readJsonArguments } from './json.ts';

/** A token as the template spells it, and as servers and distilled models respell it. */
const spellings = (words: string): string[] =>
  ['｜', '|'].flatMap((bar) => ['▁', '_', ' '].map((gap) => `<${bar}${words.replaceAll(' ', gap)}${bar}>`));

const SEPARATOR = spellings('tool sep');
const END = spellings('tool call end').filter((token) => token !== '<|tool_call_end|>');

/** `NAME<sep>{…}` since V3.1. Before that, `function<sep>NAME` and then fenced JSON. */
const call: Format = {
  // With ASCII bars and underscores the token is Kimi's.
  openers: spellings('tool call begin').filter((token) => token !== '<|tool_call_begin|>'),
  closers: END,
  *read(input) {
    const first = yield* readName(input);
    yield* input.token(...SEPARATOR);
    const name = (first === 'function' && (yield* readName(input))) || first;
    const isFenced = yield* input.token('```json', '```');
    const written = yield* readJsonArguments(input, bareName(name), isFenced ? ['\n```', ...END] : END);
    if (isFenced) yield* input.token('```');
    return [written];
  },
};

export const deepseek: Format[] = [call, section(spellings('tool calls begin'), spellings('tool calls end'))];
