import type { RawCall, ToolSpec } from '../../../core/model.ts';
import { bareName, brokenCall, cutOffCall, type Format, readName, section } from '../format.ts';
import type { Input, Parse } from '../input.ts';
import { callWith, readValue, typedValue } from '../xml-values.ts';
import { readJsonArguments } from './json.ts';

const PARAMETER = '<parameter=';
const ENDS = ['</function>', '</tool_call>'];

/** One line break on each side belongs to the tags. */
const unframed = (text: string): string => text.replace(/^\r?\n/, '').replace(/\n$/, '');

function* readParameters(input: Input, name: string, tool: ToolSpec | undefined): Parse<RawCall> {
  const start = input.offset;
  const entries: [string, unknown][] = [];
  const awaited = new Set(Object.keys(tool?.parameters.properties ?? {}));
  while (yield* input.token(PARAMETER)) {
    const key = (yield* input.until(['>'])).trim();
    yield* input.next();
    awaited.delete(key);
    // The model sometimes forgets `</parameter>`, which only what must come next can show.
    const text = yield* readValue(input, [
      { tag: '</parameter>', before: [PARAMETER, ...ENDS] },
      { tag: PARAMETER, before: [...awaited].map((other) => `${other}>`), standsIn: true },
      { tag: '</function>', before: ['</tool_call>'], standsIn: true },
    ]);
    if (text === undefined) return cutOffCall(name);
    entries.push([key, typedValue(unframed(text), tool, key)]);
  }
  if (yield* input.sees(ENDS)) return callWith(input, name, start, entries);
  return yield* brokenCall(input, name, start, ENDS);
}

/** `<function=NAME>`, then Qwen3-Coder's `<parameter=KEY>` tags or Llama's JSON. */
const functionTag: Format = {
  openers: ['<function='],
  closers: ['</function>'],
  *read(input, permitted) {
    const name = bareName(yield* readName(input));
    const isClosed = yield* input.take(['>']);
    yield* input.space();
    if (yield* input.atEnd()) return [cutOffCall(name)];
    if (yield* input.sees(['{'])) return [yield* readJsonArguments(input, name, ENDS)];
    return isClosed && (yield* input.sees(['<'])) ? [yield* readParameters(input, name, permitted(name))] : undefined;
  },
};

export const qwen: Format[] = [functionTag, section(['<seed:tool_call>'], ['</seed:tool_call>'])];
