import * as z from 'zod';
import type { JsonSchema, ToolSpec } from './model.ts';
import type { Tool } from './tool.ts';

const specs = new WeakMap<Tool, ToolSpec>();

/** Bounds cost tokens and trip some servers' grammars. They are checked when the call arrives. */
function dropBounds({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  delete jsonSchema.minimum;
  delete jsonSchema.maximum;
  delete jsonSchema.exclusiveMinimum;
  delete jsonSchema.minLength;
  delete jsonSchema.maxLength;
}

/** What the model is told about `tool`. */
export function specOf(tool: Tool): ToolSpec {
  let spec = specs.get(tool);
  if (!spec) {
    const { $schema: _, ...parameters } = z.toJSONSchema(tool.input, { io: 'input', override: dropBounds });
    spec = { name: tool.name, description: tool.description, parameters };
    specs.set(tool, spec);
  }
  return spec;
}

/** A rough count for budgets, which needs no tokenizer: prose and schemas both run near four characters a token. */
export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 4);
}

export function specTokens(spec: ToolSpec): number {
  return estimateTokens(JSON.stringify({ type: 'function', function: spec }));
}
