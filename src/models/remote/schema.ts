/** One schema that a server dislikes fails every request, so servers get less. Calls are checked against the original. */
import { isRecord } from '../../core/json.ts';
import type { JsonSchema } from '../../core/model.ts';

type Node = Record<string, unknown>;

const PLAIN_KEYWORDS = ['type', 'description', 'enum', 'properties', 'required', 'items', 'anyOf'];
/** Patterns, formats and lengths are left out: llama.cpp turns them into a grammar, and fails on many. */
const KEYWORDS = [...PLAIN_KEYWORDS, 'additionalProperties', 'default', 'minimum', 'maximum', 'minItems'];
/** References are written out, so this also bounds the size of a schema that refers to itself. */
const MAX_REFERENCES = 4;

interface Walk {
  root: Node;
  plain: boolean;
  /** The references that lead to this node. */
  through: string[];
}

const nodesIn = (list: unknown): Node[] => (Array.isArray(list) ? list.filter(isRecord) : []);
const propertiesOf = (node: Node): Node => (isRecord(node.properties) ? node.properties : {});
const requiredOf = (node: Node): unknown[] => (Array.isArray(node.required) ? node.required : []);

function lookUp(root: Node, reference: string): Node {
  const steps = reference.split('/').slice(1);
  const keys = steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const found = keys.reduce<unknown>((node, key) => (isRecord(node) ? node[key] : undefined), root);
  return reference.startsWith('#') && isRecord(found) ? found : {};
}

function merged(first: Node, second: Node): Node {
  if (!first.properties || !second.properties) return { ...first, ...second };
  const properties = { ...propertiesOf(first), ...propertiesOf(second) };
  return { ...first, ...second, properties, required: [...new Set([...requiredOf(first), ...requiredOf(second)])] };
}

/** Gemini takes one type, and choices only among strings. */
function flattened({ type, enum: choices, ...rest }: Node): Node {
  const single = Array.isArray(type) ? type.find((name) => name !== 'null') : type;
  const isText = Array.isArray(choices) && choices.every((choice) => typeof choice === 'string');
  return { type: isText ? 'string' : single, ...(isText && { enum: choices }), ...rest };
}

function reduce(given: unknown, walk: Walk): Node {
  if (!isRecord(given)) return {};
  const { $ref, allOf, oneOf, const: only, ...own } = given;
  if (typeof $ref === 'string') {
    const { $ref: _, ...beside } = given;
    const target = lookUp(walk.root, $ref);
    if (walk.through.includes($ref) || walk.through.length >= MAX_REFERENCES) {
      return reduce({ type: target.type, ...beside }, walk);
    }
    return reduce({ ...target, ...beside }, { ...walk, through: [...walk.through, $ref] });
  }
  const child = (node: unknown): Node => reduce(node, walk);
  const node = walk.plain ? flattened({ enum: only === undefined ? undefined : [only], ...own }) : own;
  if (only !== undefined && !walk.plain) node.enum = [only];

  const may = (type: string): boolean => [node.type].flat().includes(type);
  if (node.properties) node.type ??= 'object';
  const properties = Object.entries(may('object') ? propertiesOf(node) : {});
  const hasProperties = may('object') && node.properties && (properties.length > 0 || !walk.plain);
  node.properties = hasProperties ? Object.fromEntries(properties.map(([key, part]) => [key, child(part)])) : undefined;
  const required = requiredOf(node).filter((name) => properties.some(([key]) => key === name));
  node.required = required.length > 0 ? required : undefined;
  const items = child(node.items);
  node.items = may('array') ? { ...(walk.plain && !items.anyOf && { type: 'string' }), ...items } : undefined;
  if (isRecord(node.additionalProperties)) node.additionalProperties = child(node.additionalProperties);
  const branches = nodesIn(node.anyOf ?? oneOf).filter(({ type }) => !walk.plain || type !== 'null');
  node.anyOf = branches.length > 0 ? branches.map(child) : undefined;

  const keywords = walk.plain ? PLAIN_KEYWORDS : KEYWORDS;
  const kept = Object.entries(node).filter(([key, value]) => value !== undefined && keywords.includes(key));
  return nodesIn(allOf).map(child).reduce(merged, Object.fromEntries(kept));
}

/** The top is always one object, since no provider takes a choice there. */
export function reducedSchema(schema: JsonSchema, { plain }: { plain: boolean }): JsonSchema {
  const { anyOf, ...top } = reduce(schema, { root: schema, plain, through: ['#'] });
  const properties = Object.assign({}, ...[top, ...nodesIn(anyOf)].map(propertiesOf));
  return { ...top, type: 'object', properties };
}
