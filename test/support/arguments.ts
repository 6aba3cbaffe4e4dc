import fc from 'fast-check';

/** Texts that make a call do real work in a workspace that holds `a.txt` with "alpha" in it, whatever the argument. */
const TEXTS = [
  'a.txt',
  'alpha',
  'touch made',
  '*** Begin Patch\n*** Delete File: a.txt\n*** End Patch',
  'open("made", "w")',
  '../outside.txt',
];

/** Valid arguments for a JSON schema, so that a tool is covered from the day it is added. */
export function argumentsFor(schema) {
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map(argumentsFor));
  switch (schema.type) {
    case 'object': {
      const fields = Object.entries(schema.properties ?? {}).map(([key, property]) => [key, argumentsFor(property)]);
      return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [], noNullPrototype: true });
    }
    case 'array':
      return fc.array(argumentsFor(schema.items ?? {}), { minLength: 1, maxLength: schema.minItems ?? 1 });
    case 'integer':
    case 'number':
      return fc.integer({ min: 1, max: 5 });
    case 'boolean':
      return fc.boolean();
    default:
      return fc.constantFrom(...TEXTS);
  }
}
