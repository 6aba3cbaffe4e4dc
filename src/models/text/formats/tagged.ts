import type { RawCall } from '../../../core/model.ts';
import { bareName, brokenCall, cutOffCall, type Format, type Permitted, readName } from '../format.ts';
import type { Input, Parse } from '../input.ts';
import { readGlmArguments } from './glm.ts';
import { readJsonArguments, readJsonCalls } from './json.ts';
import { readPythonCalls } from './pythonic.ts';

/** Tags that announce calls without saying how they are written. Hermes, GLM, Llama and their kin share them. */
const TAGS = new Map([
  ['<tool_call>', '</tool_call>'],
  ['<tool_calls>', '</tool_calls>'],
  ['<function_call>', '</function_call>'],
  ['<function_calls>', '</function_calls>'],
  ['<TOOLCALL>', '</TOOLCALL>'],
  ['<|tool_call|>', '<|/tool_call|>'],
  ['<|tool_call_start|>', '<|tool_call_end|>'],
  ['<|START_ACTION|>', '<|END_ACTION|>'],
  ['<|python_tag|>', '<|eom_id|>'],
  ['<|python_start|>', '<|python_end|>'],
]);

/** Where one of these comes next, its own format reads the call. */
const INNER_OPENERS = ['<tool_call>', '<function=', '<invoke ', '<｜', '<|DSML|'];

function* readCall(input: Input, permitted: Permitted, closers: readonly string[]): Parse<RawCall[] | undefined> {
  const start = input.offset;
  const isList = yield* input.token('[');
  const name = bareName(yield* readName(input));
  const next = yield* input.token('{', '(', '<arg_key>', ...closers.map((closer) => closer.trimStart()));
  if (!next) {
    if (input.endsInside(['<arg_key>', ...closers])) yield* input.rest();
    return (yield* input.atEnd()) ? [cutOffCall(name)] : undefined;
  }
  input.rewind(start);
  if (!name) return next === '{' ? yield* readJsonCalls(input, closers) : undefined;
  if (isList || next === '(') {
    return (yield* readPythonCalls(input, permitted, Boolean)) ?? [yield* brokenCall(input, name, start, closers)];
  }
  yield* readName(input);
  return [
    next === '{' ? yield* readJsonArguments(input, name, closers) : yield* readGlmArguments(input, name, permitted),
  ];
}

/** Reads the calls before one of `closers`: JSON, Python, or a name and then its arguments. */
export function* readBody(
  input: Input,
  permitted: Permitted,
  closers: readonly string[],
): Parse<RawCall[] | undefined> {
  const calls = yield* readCall(input, permitted, closers);
  while (calls) {
    const more = yield* input.attempt(readPythonCalls(input, permitted, permitted));
    if (!more) break;
    for (const call of more) calls.push(call);
  }
  return calls;
}

export const tagged: Format = {
  openers: [...TAGS.keys()],
  closers: [...TAGS.values()],
  *read(input, permitted, opener) {
    const closers = [TAGS.get(opener) ?? opener];
    const mayBeProse = !/[\n<]/.test(yield* input.peek());
    const isFenced = yield* input.token('```json', '```');
    if (yield* input.sees([...INNER_OPENERS, ...closers])) return [];
    const start = input.offset;
    const calls = yield* readBody(input, permitted, closers);
    if (!calls && !mayBeProse) return [yield* brokenCall(input, '', start, closers)];
    if (isFenced) yield* input.token('```');
    return calls;
  },
};
