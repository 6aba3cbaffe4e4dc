import { isRecord, parseJson } from '../../core/json.ts';
import type { RawCall, ToolSpec } from '../../core/model.ts';
import type { Input, Parse } from './input.ts';

/** A tag that ends a value, but only where one of `before` comes next: values are not escaped, and may hold the tag. */
export interface ValueEnd {
  tag: string;
  before: readonly string[];
  /** The tag stands in for a closer that the model forgot. It counts only at the start of a line, and stays unread. */
  standsIn?: boolean;
}

/** Reads a value exactly as it was written. Gives undefined where it does not end. */
export function* readValue(input: Input, ends: readonly ValueEnd[]): Parse<string | undefined> {
  const tags = ends.map(({ tag }) => tag);
  let value = '';
  for (;;) {
    value += yield* input.until(tags);
    const start = input.offset;
    const startsLine = input.behind(1) === '\n';
    const tag = yield* input.take(tags);
    const end = ends.find((candidate) => candidate.tag === tag);
    if (!end) return undefined;
    yield* input.space();
    if ((startsLine || !end.standsIn) && (yield* input.sees(end.before)) !== undefined) {
      if (end.standsIn) input.rewind(start);
      return value;
    }
    input.rewind(start);
    value += yield* input.next();
  }
}

/**
 * The call whose values have been read from the offset `start` on. A key that comes twice shows that a value ended
 * early, so the call is malformed: its text stands for its arguments, and the model is told.
 */
export function callWith(input: Input, name: string, start: number, entries: [string, unknown][]): RawCall {
  const values = Object.fromEntries(entries);
  return { name, arguments: Object.keys(values).length === entries.length ? values : input.since(start).trim() };
}

function typesOf(schema: unknown): unknown[] {
  if (!isRecord(schema)) return [];
  const choices = [schema.anyOf, schema.oneOf].flat();
  return [schema.type ?? [], choices.flatMap(typesOf)].flat(2);
}

/** `text` as the type that the tool's schema gives to `key`. Where that is silent, `isJson` decides. */
export function typedValue(text: string, tool: ToolSpec | undefined, key: string, isJson = false): unknown {
  const types = typesOf(tool?.parameters.properties?.[key]);
  const takesText = types.length === 0 ? !isJson : types.includes('string');
  if (takesText && !isJson) return text;
  const value = parseJson(text.trim() === 'None' ? 'null' : text);
  // As a number, "1.50" or a long id would no longer be what was written.
  const isLossy = typeof value === 'number' && (takesText || Math.abs(value) > Number.MAX_SAFE_INTEGER);
  return value === undefined || isLossy ? text : value;
}
