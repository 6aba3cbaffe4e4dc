import * as z from 'zod';
import { isRecord } from '../../core/json.ts';
import type { JsonSchema } from '../../core/model.ts';
import { type Bounds, reducedSchema } from '../../core/reduced-schema.ts';
import { oneLine } from '../../core/text.ts';
import type { ToolDefinition } from '../../core/tool.ts';
import { validatorFor } from './validate.ts';

/** Together they keep a tool near 750 tokens, which fits beside `find_tools` in the budget of an 8,192-token window. */
const MAX_DESCRIPTION = 600;
const MAX_SCHEMA_CHARS = 2400;

/** Tried in turn until the schema fits. Prose goes before structure does. */
const SHOWN: Bounds[] = [
  { nodes: 200, depth: 8, choices: 60, prose: 400 },
  { nodes: 200, depth: 8, choices: 30, prose: 120 },
  { nodes: 200, depth: 6, choices: 30, prose: 50 },
  { nodes: 200, depth: 4, choices: 12, prose: 0 },
  { nodes: 200, depth: 2, choices: 12, prose: 0 },
  { nodes: 200, depth: 1, choices: 0, prose: 0 },
  { nodes: 40, depth: 1, choices: 0, prose: 0 },
  { nodes: 12, depth: 1, choices: 0, prose: 0 },
];
const FOR_COERCION: Bounds = { nodes: 5000, depth: 16, choices: 5000, prose: 0 };

const Arguments = z.record(z.string(), z.unknown());
export type Arguments = z.infer<typeof Arguments>;

function shown(schema: JsonSchema): JsonSchema {
  for (const bounds of SHOWN) {
    const reduced = reducedSchema(schema, { plain: false, bounds });
    if (JSON.stringify(reduced).length <= MAX_SCHEMA_CHARS) return reduced;
  }
  return { type: 'object', properties: {}, additionalProperties: true };
}

/** The part of a tool's definition that comes from a server's listing. The schema is not read until it is needed. */
export function describedBy(listed: {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: unknown;
}): Pick<ToolDefinition<Arguments>, 'description' | 'input' | 'foreign'> {
  const original: JsonSchema = isRecord(listed.inputSchema) ? listed.inputSchema : {};
  const accepted = (): JsonSchema => reducedSchema(original, { plain: false, bounds: FOR_COERCION });
  let validate: ((input: Arguments) => string[]) | undefined;
  return {
    description: oneLine(listed.description?.trim() || listed.title || listed.name, MAX_DESCRIPTION),
    input: Arguments,
    foreign: {
      shown: () => shown(original),
      accepted,
      problems(input) {
        validate ??= validatorFor(original, accepted);
        return validate(input);
      },
    },
  };
}
