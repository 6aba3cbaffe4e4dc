import type { RawCall, ToolSpec } from '../../../core/model.ts';
import { bareName, brokenCall, cutOffCall, type Format, section } from '../format.ts';
import type { Input, Parse } from '../input.ts';
import { callWith, readValue, typedValue } from '../xml-values.ts';

/** DeepSeek's prefix as its template has it, with the bars doubled as its API leaks them, and in ASCII. */
const DSML = ['｜DSML｜', '｜｜DSML｜｜', '|DSML|'].flatMap((prefix) => [prefix, `${prefix} `]);
const SECTIONS = [
  'minimax:tool_call',
  ...DSML.flatMap((prefix) => ['tool_calls', 'function_calls', 'calls'].map((tag) => prefix + tag)),
];

/** Reads the rest of a tag, from after its `name=`. */
function* readTag(input: Input): Parse<{ name: string; isJson: boolean; isEmpty: boolean }> {
  const text = yield* input.until(['>', '<', '\n']);
  yield* input.take(['>']);
  return {
    name: /[^"'\s/]+/.exec(text)?.[0] ?? '',
    isJson: /string=["']?false/.test(text),
    isEmpty: text.endsWith('/'),
  };
}

/** The format whose tags have any of `prefixes`, which one call may mix. */
function invokeTags(prefixes: readonly string[]): Format {
  const parameters = prefixes.map((prefix) => `<${prefix}parameter name=`);
  const closers = prefixes.map((prefix) => `</${prefix}invoke>`);
  const valueEnds = prefixes.map((prefix) => ({ tag: `</${prefix}parameter>`, before: [...parameters, ...closers] }));

  function* readParameters(input: Input, name: string, tool: ToolSpec | undefined): Parse<RawCall> {
    const start = input.offset;
    const entries: [string, unknown][] = [];
    while (yield* input.token(...parameters)) {
      const { name: key, isJson } = yield* readTag(input);
      const text = yield* readValue(input, valueEnds);
      if (text === undefined) return cutOffCall(name);
      entries.push([key, typedValue(text, tool, key, isJson)]);
    }
    if (yield* input.sees(closers)) return callWith(input, name, start, entries);
    return yield* brokenCall(input, name, start, closers);
  }

  return {
    openers: prefixes.map((prefix) => `<${prefix}invoke name=`),
    closers,
    *read(input, permitted) {
      const tag = yield* readTag(input);
      const name = bareName(tag.name);
      if (tag.isEmpty) return [{ name, arguments: {} }];
      yield* input.space();
      const isCall = (yield* input.sees(['<', '{'])) || (yield* input.atEnd());
      return isCall ? [yield* readParameters(input, name, permitted(name))] : undefined;
    },
  };
}

/** `<invoke name="…">` with `<parameter name="…">` tags, as MiniMax writes them, and DeepSeek behind a prefix. */
export const invoke: Format[] = [
  invokeTags(['']),
  invokeTags(DSML),
  section(
    SECTIONS.map((tag) => `<${tag}>`),
    SECTIONS.map((tag) => `</${tag}>`),
  ),
];
