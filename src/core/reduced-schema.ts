/** One schema that a server dislikes fails every request, so servers get less. Calls are checked against the original. */
import { isRecord } from './json.ts';
import type { JsonSchema } from './model.ts';
import { oneLine } from './text.ts';

type Node = Record<string, unknown>;

const PLAIN_KEYWORDS = ['type', 'description', 'enum', 'properties', 'required', 'items', 'anyOf'];
/** Patterns, formats and lengths are left out: llama.cpp turns them into a grammar, and fails on many. */
const KEYWORDS = [...PLAIN_KEYWORDS, 'additionalProperties', 'default', 'minimum', 'maximum', 'minItems'];
/** References are written out, so this also bounds the size of a schema that refers to itself. */
const MAX_REFERENCES = 4;

const TYPES: unknown[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const MAX_DEFAULT_CHARS = 80;

/** How much is kept of a schema that someone else wrote. What lies beyond is left open, so no valid call is ruled out. */
export interface Bounds {
  nodes: number;
  depth: number;
  /** A longer `enum` is left out. */
  choices: number;
  /** Characters of each description. */
  prose: number;
}

interface Walk {
  root: Node;
  plain: boolean;
  /** The references that lead to this node. */
  through: string[];
  depth: number;
  bounds?: Bounds;
  spent: { nodes: number };
}

const nodesIn = (list: unknown): Node[] => (Array.isArray(list) ? list.filter(isRecord) : []);
const propertiesOf = (node: Node): Node => (isRecord(node.properties) ? node.properties : {});
const requiredOf = (node: Node): unknown[] => (Array.isArray(node.required) ? node.required : []);

function lookUp(root: Node, reference: string): Node {
  const steps = reference.split('/').slice(1);
  const keys = steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const found = keys.reduce<unknown>(
    (node, key) => (Array.isArray(node) ? node[Number(key)] : isRecord(node) ? node[key] : undefined),
    root,
  );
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

const isScalar = (value: unknown): boolean => value === null || typeof value !== 'object';

/** The keywords of `node` that are well formed and within bounds. */
function bounded(node: Node, { depth, spent }: Walk, bounds: Bounds): Node {
  const types = [...new Set([node.type].flat().filter((type) => TYPES.includes(type)))];
  const choices = node.const === undefined ? node.enum : [node.const];
  const isListed = Array.isArray(choices) && choices.length > 0 && choices.length <= bounds.choices;
  const hasProse = bounds.prose > 0 && typeof node.description === 'string';
  const hasDefault = bounds.prose > 0 && isScalar(node.default) && String(node.default).length <= MAX_DEFAULT_CHARS;
  const own = {
    type: types.length > 1 ? types : types[0],
    description: hasProse ? oneLine(String(node.description), bounds.prose) : undefined,
    enum: isListed && choices.every(isScalar) ? choices : undefined,
    default: hasDefault ? (node.default ?? undefined) : undefined,
  };
  const room = bounds.nodes - spent.nodes;
  if (depth >= bounds.depth || room <= 0) return own;

  const all = Object.entries(propertiesOf(node));
  const required = new Set(requiredOf(node));
  const isCut = all.length > room;
  const kept = isCut ? all.toSorted(([a], [b]) => +required.has(b) - +required.has(a)).slice(0, room) : all;
  const others = node.additionalProperties;
  const [branches, parts] = [nodesIn(node.anyOf ?? node.oneOf), nodesIn(node.allOf)];
  const fit = branches.length + parts.length <= room;
  spent.nodes += 1 + kept.length + (fit ? branches.length + parts.length : 0);
  return {
    ...own,
    properties: isRecord(node.properties) ? Object.fromEntries(kept) : undefined,
    required: kept.map(([key]) => key).filter((key) => required.has(key)),
    additionalProperties:
      isCut || node.patternProperties ? true : isRecord(others) || typeof others === 'boolean' ? others : undefined,
    items: node.prefixItems ? undefined : node.items,
    ...(fit && { anyOf: branches, allOf: parts }),
  };
}

function reduce(given: unknown, walk: Walk): Node {
  if (!isRecord(given)) return {};
  const { $ref } = given;
  if (typeof $ref === 'string') {
    const { $ref: _, ...beside } = given;
    const target = lookUp(walk.root, $ref);
    if (walk.through.includes($ref) || walk.through.length >= MAX_REFERENCES) {
      return reduce({ type: target.type, ...beside }, walk);
    }
    return reduce({ ...target, ...beside }, { ...walk, through: [...walk.through, $ref] });
  }
  const { allOf, oneOf, const: only, ...own } = walk.bounds ? bounded(given, walk, walk.bounds) : given;
  const child = (node: unknown): Node => reduce(node, { ...walk, depth: walk.depth + 1 });
  const node = walk.plain ? flattened({ enum: only === undefined ? undefined : [only], ...own }) : own;
  if (only !== undefined && !walk.plain) node.enum = [only];

  const may = (type: string): boolean => [node.type].flat().includes(type);
  if (node.properties) node.type ??= 'object';
  const properties = Object.entries(may('object') ? propertiesOf(node) : {});
  const hasProperties = may('object') && node.properties && (properties.length > 0 || !walk.plain);
  node.properties = hasProperties ? Object.fromEntries(properties.map(([key, part]) => [key, child(part)])) : undefined;
  const keys = new Set<unknown>(properties.map(([key]) => key));
  const required = requiredOf(node).filter((name) => keys.has(name));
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
export function reducedSchema(schema: JsonSchema, { plain, bounds }: { plain: boolean; bounds?: Bounds }): JsonSchema {
  const { anyOf, ...top } = reduce(schema, {
    root: schema,
    plain,
    bounds,
    through: ['#'],
    depth: 0,
    spent: { nodes: 0 },
  });
  const properties = Object.assign({}, ...[top, ...nodesIn(anyOf)].map(propertiesOf));
  return { ...top, type: 'object', properties };
}
