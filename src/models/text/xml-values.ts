import { isRecord, parseJson } from '../../core/json.ts';
import type { ToolSpec } from '../../core/model.ts';
import type { Input, Parse } from './input.ts';

/** A tag that ends a value, but only where one of `before` comes next: values are not escaped, and may hold the tag. */
export interface ValueEnd {
  tag: string;
  before: readonly string[];
  /** The tag starts what follows, and stays unread. */
  keep?: boolean;
}

/** Reads a value exactly as it was written. Gives undefined where it does not end. */
export function* readValue(input: Input, ends: readonly ValueEnd[]): Parse<string | undefined> {
  const tags = ends.map(({ tag }) => tag);
  let value = '';
  for (;;) {
    value += yield* input.until(tags);
    const start = input.offset;
    const tag = yield* input.take(tags);
    const end = ends.find((candidate) => candidate.tag === tag);
    if (!end) return undefined;
    yield* input.space();
    if ((yield* input.sees(end.before)) !== undefined) {
      if (end.keep) input.rewind(start);
      return value;
    }
    input.rewind(start);
    value += yield* input.next();
  }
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
