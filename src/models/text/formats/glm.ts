import type { RawCall } from '../../../core/model.ts';
import { brokenCall, cutOffCall, type Permitted } from '../format.ts';
import type { Input, Parse } from '../input.ts';
import { callWith, readValue, typedValue } from '../xml-values.ts';

const KEY = '<arg_key>';
const END = '</tool_call>';

/** Reads GLM's `<arg_key>…</arg_key><arg_value>…</arg_value>` pairs, of which there may be none. */
export function* readGlmArguments(input: Input, name: string, permitted: Permitted): Parse<RawCall> {
  const start = input.offset;
  const entries: [string, unknown][] = [];
  while (yield* input.token(KEY)) {
    const key = (yield* input.until(['<'])).trim();
    const isPair = (yield* input.token('</arg_key>')) && (yield* input.token('<arg_value>'));
    if (!isPair) return yield* brokenCall(input, name, start, [END]);
    const text = yield* readValue(input, [{ tag: '</arg_value>', before: [KEY, END] }]);
    if (text === undefined) return cutOffCall(name);
    entries.push([key, typedValue(text, permitted(name), key)]);
  }
  return callWith(input, name, start, entries);
}
