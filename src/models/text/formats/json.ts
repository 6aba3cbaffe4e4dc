import { isRecord } from '../../../core/json.ts';
import type { RawCall } from '../../../core/model.ts';
import { bareName, brokenCall, cutOffCall, type Permitted } from '../format.ts';
import type { Input, Parse } from '../input.ts';
import { readLiteral } from '../literal.ts';

const NAME_KEYS = ['name', 'tool', 'tool_name', 'function'];
const ARGUMENT_KEYS = ['arguments', 'parameters', 'args', 'input'];
const LABEL_KEYS = ['id', 'type', 'index', 'tool_call_id'];
const CALL_KEYS = [...NAME_KEYS, ...ARGUMENT_KEYS, ...LABEL_KEYS];

const NAME = new RegExp(`["'](?:${NAME_KEYS.join('|')})["']\\s*:\\s*["']([^"']*)["']`);
const ARGUMENTS = new RegExp(`["'](?:${ARGUMENT_KEYS.join('|')})["']\\s*:`);

/** The object that names the tool, which OpenAI's shape nests under `function`. */
function envelopeOf(value: unknown): Record<string, unknown> {
  if (!isRecord(value)) return {};
  return isRecord(value.function) ? value.function : value;
}

function callOf(envelope: Record<string, unknown>): RawCall {
  const nameKey = NAME_KEYS.find((key) => typeof envelope[key] === 'string');
  const argumentKey = ARGUMENT_KEYS.find((key) => key in envelope);
  const beside = Object.fromEntries(Object.entries(envelope).filter(([key]) => key !== nameKey));
  return {
    name: nameKey ? bareName(String(envelope[nameKey])) : '',
    arguments: argumentKey ? envelope[argumentKey] : beside,
  };
}

const nameIn = (text: string): string => bareName(NAME.exec(text)?.[1] ?? '');

/** The arguments out of a call's broken JSON, for the call path to repair or to refuse. */
function argumentsIn(text: string): string {
  const key = ARGUMENTS.exec(text);
  const value = key && text.slice(key.index + key[0].length).replace(/\}\s*\]?$/, '');
  // Blank text would pass for a call that has no arguments.
  return value?.trim() || text;
}

/** Reads `{"name", "arguments"}` objects, in a list or one after another, where markup has said that they are calls. */
export function* readJsonCalls(input: Input, closers: readonly string[]): Parse<RawCall[]> {
  const calls: RawCall[] = [];
  do {
    const start = input.offset;
    const value = yield* readLiteral(input);
    if (value === undefined) {
      const broken = yield* brokenCall(input, '', start, closers);
      const text = input.since(start).trim();
      return [
        ...calls,
        broken.cutOff ? cutOffCall(nameIn(text)) : { name: nameIn(text), arguments: argumentsIn(text) },
      ];
    }
    for (const item of [value].flat()) calls.push(callOf(envelopeOf(item)));
    yield* input.span(/[\s;,}]*/y);
  } while (yield* input.sees(['{']));
  return calls;
}

/** Reads the JSON arguments of a call to `name`, which may be left out before one of `closers`. */
export function* readJsonArguments(input: Input, name: string, closers: readonly string[]): Parse<RawCall> {
  yield* input.space();
  const start = input.offset;
  const value = (yield* input.sees(closers)) ? {} : yield* readLiteral(input);
  return value === undefined ? yield* brokenCall(input, name, start, closers) : { name, arguments: value };
}

/** Data and tool definitions have names too. A call has arguments, and nothing that a call would not have. */
function isCall(envelope: Record<string, unknown>): boolean {
  const keys = Object.keys(envelope);
  return keys.some((key) => ARGUMENT_KEYS.includes(key)) && keys.every((key) => CALL_KEYS.includes(key));
}

/** Reads JSON that no markup announces, if all of it is calls to permitted tools. Other data is let go at its first key. */
export function* readBareJson(input: Input, permitted: Permitted): Parse<RawCall[] | undefined> {
  const start = input.offset;
  yield* input.token('[');
  const opens = (yield* input.token('{')) && (yield* input.token('"', "'"));
  if (!opens || !(yield* input.sees(CALL_KEYS))) return undefined;
  input.rewind(start);
  const value = yield* readLiteral(input);
  if (value === undefined) {
    const text = input.since(start);
    const isCutCall = (yield* input.atEnd()) && ARGUMENTS.test(text) && permitted(nameIn(text));
    return isCutCall ? [cutOffCall(nameIn(text))] : undefined;
  }
  const envelopes = [value].flat().map(envelopeOf);
  const calls = envelopes.map(callOf);
  return envelopes.every(isCall) && calls.every(({ name }) => permitted(name)) ? calls : undefined;
}
