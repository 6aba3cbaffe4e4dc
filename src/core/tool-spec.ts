import * as z from 'zod';
import { isRecord } from './json.ts';
import type { JsonSchema, ToolSpec } from './model.ts';
import type { Tool } from './tool.ts';

const known = new WeakMap<Tool, { accepted: JsonSchema; spec: ToolSpec }>();
const sizes = new WeakMap<ToolSpec, number>();

/** Bounds cost tokens and trip some servers' grammars. They are checked when the call arrives. */
function dropBounds({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  delete jsonSchema.minimum;
  delete jsonSchema.maximum;
  delete jsonSchema.exclusiveMinimum;
  delete jsonSchema.minLength;
  delete jsonSchema.maxLength;
}

function describe(tool: Tool): { accepted: JsonSchema; spec: ToolSpec } {
  let entry = known.get(tool);
  if (!entry) {
    const { $schema: _, ...accepted } = z.toJSONSchema(tool.input, { io: 'input', override: dropBounds });
    const listed = Object.entries(accepted.properties ?? {}).filter(
      ([, property]) => !(isRecord(property) && property.unlisted),
    );
    const parameters = { ...accepted, properties: Object.fromEntries(listed) };
    entry = { accepted, spec: { name: tool.name, description: tool.description, parameters } };
    known.set(tool, entry);
  }
  return entry;
}

/** What the model is told about `tool`. An argument marked `.meta({ unlisted: true })` works, but is not shown. */
export const specOf = (tool: Tool): ToolSpec => describe(tool).spec;

/** The schema of all the arguments that `tool` takes. */
export const argumentsOf = (tool: Tool): JsonSchema => describe(tool).accepted;

/** Schemas run near four characters a token. */
export function specTokens(spec: ToolSpec): number {
  const tokens = sizes.get(spec) ?? Math.ceil(JSON.stringify({ type: 'function', function: spec }).length / 4);
  sizes.set(spec, tokens);
  return tokens;
}
