import { bareName, brokenCall, type Format, readName } from '../format.ts';
import type { Input, Parse } from '../input.ts';
import { readLiteral } from '../literal.ts';
import { readJsonString } from '../strings.ts';
import { readPythonArguments } from './pythonic.ts';

const QUOTES = ['<|"|>', '<escape>'];
const ENDS = ['<tool_call|>', '<end_function_call>'];

/** Nothing is escaped between two quote tokens. */
function* readString(input: Input): Parse<string | undefined> {
  const quote = yield* input.take(QUOTES);
  if (!quote) return yield* readJsonString(input);
  const text = yield* input.until([quote]);
  return (yield* input.take([quote])) && text;
}

/** `call:NAME{key:value}`, as Gemma 4 and FunctionGemma write it. */
export const gemma: Format = {
  openers: ['<|tool_call>', '<start_function_call>'],
  closers: ENDS,
  *read(input, permitted) {
    yield* input.token('call:');
    const name = bareName(yield* readName(input));
    const start = input.offset;
    if (yield* input.token('(')) {
      return [(yield* readPythonArguments(input, name, permitted)) ?? (yield* brokenCall(input, name, start, ENDS))];
    }
    const value = (yield* input.sees(ENDS)) ? {} : yield* readLiteral(input, readString);
    return [value === undefined ? yield* brokenCall(input, name, start, ENDS) : { name, arguments: value }];
  },
};
