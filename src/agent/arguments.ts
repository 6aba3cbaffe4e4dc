import { isRecord, parseJson } from '../core/json.ts';
import type { JsonSchema } from '../core/model.ts';
import { looseName } from '../core/tool-name.ts';
import { repairJson } from './repair-json.ts';

/** Arguments that models add out of habit and that change nothing. Any other unknown one is an error. */
const COSMETIC = new Set(['description', 'explanation', 'reason']);

const WRAPPERS = new Set(['arguments', 'parameters', 'args']);

/** Words that models use for each other as an `action`. */
const SAME_ACTIONS = [
  ['add', 'create'],
  ['read', 'get', 'view'],
  ['edit', 'update'],
];

/** Arguments as servers send them: an object, JSON text, JSON text encoded twice, or nothing. */
export function decodeArguments(raw: unknown): Record<string, unknown> | undefined {
  let value = raw ?? {};
  for (let layer = 0; layer < 2 && typeof value === 'string'; layer++) {
    value = value.trim() === '' ? {} : (parseJson(value) ?? repairJson(value) ?? false);
  }
  return isRecord(value) ? value : undefined;
}

const schemaOf = (schema: unknown): JsonSchema => (isRecord(schema) ? schema : {});

interface Fitting {
  /** Gathers the keys that the schema lacks. */
  unknown: string[];
  /** Someone else's schema means what JSON Schema says: other keys are allowed unless forbidden, and null is a value. */
  foreign: boolean;
}

/** A schema for each type that `schema` allows. */
function branchesOf(schema: JsonSchema): JsonSchema[] {
  if (schema.anyOf && !schema.type) return schema.anyOf.map(schemaOf).flatMap(branchesOf);
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}

/** `schema` without its "or null". */
function soleBranch(schema: JsonSchema): JsonSchema {
  const [only, ...others] = branchesOf(schema).filter(({ type }) => type !== 'null');
  return only && others.length === 0 ? only : schema;
}

/** Whether `value`, given for an optional argument, stands for leaving it out. */
function isBlank(value: unknown, schema: JsonSchema, { foreign }: Fitting): boolean {
  if (value !== null && value !== '') return false;
  const takes = (it: JsonSchema): boolean =>
    it.enum ? it.enum.includes(value) : !it.type || it.type === (value === null ? 'null' : 'string');
  if (foreign) return !branchesOf(schema).some(takes);
  return value === null || schema.type !== 'string' || schema.enum !== undefined;
}

/** The member of `choices` that `value` stands for. */
function choiceFor(value: string, choices: unknown[], { foreign }: Fitting): unknown {
  if (choices.includes(value)) return value;
  const word = looseName(value);
  const among = (words: string[]): unknown => choices.find((it) => words.includes(looseName(String(it))));
  return among([word]) ?? among((!foreign && SAME_ACTIONS.find((words) => words.includes(word))) || []) ?? value;
}

/** Fits `value` to the schema wherever nothing is lost by it. */
function coerce(value: unknown, given: JsonSchema, fitting: Fitting): unknown {
  const schema = fitting.foreign ? soleBranch(given) : given;
  const parsed =
    typeof value === 'string' && schema.type !== 'string'
      ? (parseJson(value) ?? (/^\s*[[{]/.test(value) ? repairJson(value) : undefined))
      : value;
  switch (schema.type) {
    case 'string':
      if (schema.enum && typeof value === 'string') return choiceFor(value, schema.enum, fitting);
      return Number.isSafeInteger(value) || typeof value === 'boolean' ? String(value) : value;
    case 'number':
    case 'integer':
      return typeof parsed === 'number' && Math.abs(parsed) <= Number.MAX_SAFE_INTEGER ? parsed : value;
    case 'boolean':
      return typeof value === 'string' && /^(true|false)$/i.test(value) ? /^t/i.test(value) : value;
    case 'array':
      if (value === null) return value;
      return (Array.isArray(parsed) ? parsed : [value]).map((item) => coerce(item, schemaOf(schema.items), fitting));
    case 'object':
      return isRecord(parsed) ? coerceObject(parsed, schema, fitting) : value;
    default:
      return value;
  }
}

function coerceObject(value: Record<string, unknown>, schema: JsonSchema, fitting: Fitting): Record<string, unknown> {
  const { properties, required = [], additionalProperties } = schema;
  if (!properties) return value;
  const entries = Object.entries(value).flatMap(([given, item]): [string, unknown][] => {
    const key = Object.hasOwn(properties, given)
      ? given
      : Object.keys(properties).find((name) => looseName(name) === looseName(given) && !Object.hasOwn(value, name));
    if (key === undefined) {
      if (additionalProperties ?? fitting.foreign) return [[given, item]];
      if (item === null || item === '' || COSMETIC.has(given)) return [];
      fitting.unknown.push(given);
      return [[given, item]];
    }
    const property = schemaOf(properties[key]);
    return isBlank(item, property, fitting) && !required.includes(key) ? [] : [[key, coerce(item, property, fitting)]];
  });
  return Object.fromEntries(entries);
}

export function coerceArguments(
  value: Record<string, unknown>,
  schema: JsonSchema,
  foreign = false,
): { coerced: Record<string, unknown>; unknown: string[] } {
  const unknown: string[] = [];
  // Some models nest the real arguments once more.
  const [key = '', ...others] = Object.keys(value);
  const wrapped = others.length === 0 && WRAPPERS.has(key) && !schema.properties?.[key] && decodeArguments(value[key]);
  return { coerced: coerceObject(wrapped || value, schema, { unknown, foreign }), unknown };
}

/** The arguments that a schema takes, in short: `{path: string, limit?: integer}`. */
export function signatureOf(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.join('|');
  if (schema.anyOf && !schema.type) return schema.anyOf.map(schemaOf).map(signatureOf).join('|');
  if (schema.type === 'array') return `${signatureOf(schemaOf(schema.items))}[]`;
  if (!schema.properties) return String(schema.type ?? 'any');
  const parts = Object.entries(schema.properties).map(
    ([key, property]) => `${key}${schema.required?.includes(key) ? '' : '?'}: ${signatureOf(schemaOf(property))}`,
  );
  return `{${parts.join(', ')}}`;
}
