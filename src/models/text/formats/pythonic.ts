import type { RawCall } from '../../../core/model.ts';
import { bareName, cutOffCall, type Permitted, readName } from '../format.ts';
import type { Input, Parse } from '../input.ts';
import { readItems, readLiteral } from '../literal.ts';
import { readPythonString } from '../strings.ts';

function* readKeyword(input: Input): Parse<string | undefined> {
  const key = yield* input.span(/[\w-]*/y);
  return key && (yield* input.token('=')) ? key : undefined;
}

function* readArgument(input: Input, keyByPosition: string | undefined): Parse<[string, unknown] | undefined> {
  const key = (yield* input.attempt(readKeyword(input))) ?? keyByPosition;
  const value = yield* readLiteral(input, readPythonString);
  return key === undefined || value === undefined ? undefined : [key, value];
}

/** Reads `(key=value, …)` from after its opening bracket. */
export function* readPythonArguments(input: Input, name: string, permitted: Permitted): Parse<RawCall | undefined> {
  const keys = Object.keys(permitted(name)?.parameters.properties ?? {});
  const entries = yield* readItems(input, ')', (index) => readArgument(input, keys[index]));
  if (entries) return { name, arguments: Object.fromEntries(entries) };
  return (yield* input.atEnd()) ? cutOffCall(name) : undefined;
}

/**
 * Reads `name(key=value)`, or a list of such calls. Gemma wraps each in `print(…)`. Gives undefined at the first name
 * that `accepts` turns down.
 */
export function* readPythonCalls(
  input: Input,
  permitted: Permitted,
  accepts: (name: string) => unknown,
): Parse<RawCall[] | undefined> {
  const isList = yield* input.token('[');
  const calls: RawCall[] = [];
  do {
    const isPrinted = yield* input.token('print(');
    const name = bareName(yield* readName(input));
    if (calls.length > 0 && (yield* input.atEnd()) && input.cutOff) return [...calls, cutOffCall(name)];
    if (!(yield* input.take(['('])) || !name || !accepts(name)) return undefined;
    const call = yield* readPythonArguments(input, name, permitted);
    if (!call) return undefined;
    calls.push(call);
    if (isPrinted) yield* input.token(')');
    if (isList) yield* input.token(',');
  } while (isList && !(yield* input.token(']')) && !(yield* input.atEnd()));
  return calls;
}
