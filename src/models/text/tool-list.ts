import { isRecord } from '../../core/json.ts';
import type { ToolSpec } from '../../core/model.ts';

const flat = (text: string): string => text.replace(/\s+/g, ' ').trim();

function fieldsOf({ properties, required }: Record<string, unknown>): string {
  const fields = Object.entries(isRecord(properties) ? properties : {}).map(([key, schema]) => {
    const mark = Array.isArray(required) && required.includes(key) ? '' : '?';
    const note = isRecord(schema) && typeof schema.description === 'string' ? ` (${flat(schema.description)})` : '';
    return `${key}${mark}: ${typeOf(schema)}${note}`;
  });
  return `{${fields.join(', ')}}`;
}

function typeOf(schema: unknown): string {
  if (!isRecord(schema)) return 'any';
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (Array.isArray(values)) return values.map((value) => JSON.stringify(value)).join('|');
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return choices.map(typeOf).join('|');
  if (schema.type === 'array') return `[${typeOf(schema.items)}]`;
  return schema.properties ? fieldsOf(schema) : [schema.type ?? 'any'].flat().join('|');
}

/** A line for each tool, in far fewer tokens than its JSON Schema. */
export function toolList(tools: readonly ToolSpec[]): string {
  return tools
    .map(({ name, description, parameters }) => `- ${name}: ${flat(description)} Arguments: ${fieldsOf(parameters)}`)
    .join('\n');
}
