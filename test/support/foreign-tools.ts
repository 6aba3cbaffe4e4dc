import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratch } from './quiver.ts';

const SERVER = fileURLToPath(new URL('listing-server.js', import.meta.url));

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const doubling = times(40, (n) => [`d${n}`, { allOf: times(8, () => ({ $ref: `#/$defs/d${n + 1}` })) }]);

/** Schemas by tool name, of the kinds that make providers, grammars and validators fail. */
const AWKWARD = {
  'tree.walk': object(
    { root: { $ref: '#/$defs/node' } },
    {
      $defs: { node: object({ size: { type: 'integer' }, kids: { type: 'array', items: { $ref: '#/$defs/node' } } }) },
    },
  ),
  draft4: object(
    { n: { type: 'number', minimum: 0, exclusiveMinimum: true } },
    { $schema: 'http://json-schema.org/draft-04/schema#', id: 'old' },
  ),
  pair7: object({ at: { type: 'array', items: [{ type: 'number' }, { type: 'string' }] } }),
  pair2020: object({ at: { type: 'array', prefixItems: [{ type: 'number' }, { type: 'string' }] } }),
  airport: object({ code: { type: 'string', enum: times(9000, (n) => `A${n}`) } }),
  assign: object({ to: { anyOf: [{ type: 'integer' }, { type: 'null' }] }, page: { type: 'integer', default: 1 } }),
  closed: object(
    { day: { type: 'string', pattern: '^\\d{4}\\-\\d\\d$' } },
    { required: ['day'], additionalProperties: false },
  ),
  slow: object({ text: { type: 'string', pattern: '^(a+)+$' } }),
  broken: object({
    a: { type: 'text', enum: [], description: 7 },
    b: { $ref: '#/nowhere' },
    c: null,
    d: { pattern: '(' },
  }),
  endless: object({ a: { $ref: '#/$defs/a' } }, { $defs: { a: { $ref: '#/$defs/a' } } }),
  bomb: object({ a: { $ref: '#/$defs/d0' } }, { $defs: { ...Object.fromEntries(doubling), d40: {} } }),
  wide: object(
    Object.fromEntries(times(3000, (n) => [`field${n}`, { type: 'string', description: 'Text. '.repeat(20) }])),
  ),
  either: {
    type: 'object',
    oneOf: [object({ a: { type: 'string' } }, { required: ['a'] }), object({ b: {} }, { required: ['b'] })],
  },
  [`${'long_'.repeat(20)}one`]: object({}),
  [`${'long_'.repeat(20)}two`]: object({}),
  getItem: object({}),
  get_item: object({}),
};

export const awkwardCatalog = {
  odd: Object.entries(AWKWARD).map(([name, inputSchema]) => ({
    name,
    description: `${name} `.repeat(300),
    inputSchema,
  })),
  read: [{ name: 'file', inputSchema: object({}) }],
};

/** A machine with one trusted stdio server for each key of `catalog`. */
export function machineWith(catalog, settings = {}, others = {}) {
  const machine = scratch();
  const file = join(machine.root, 'catalog.json');
  machine.write({ [file]: catalog });
  const entry = (name) => [
    name,
    { command: process.execPath, args: [SERVER, file, name, '--token=hunter2hunter2'], trust: 'all' },
  ];
  machine.configure({
    mcp_servers: { ...Object.fromEntries(Object.keys(catalog).map(entry)), ...others },
    ...settings,
  });
  return machine;
}

/** The least that `schema` accepts, as far as ordinary schemas go. */
export function sampleOf(schema, root = schema) {
  if (schema.$ref)
    return sampleOf(
      schema.$ref
        .split('/')
        .slice(1)
        .reduce((node, key) => node[key], root),
      root,
    );
  const branch = (schema.anyOf ?? schema.oneOf)?.[0];
  if (branch) return sampleOf({ ...schema, anyOf: undefined, oneOf: undefined, ...branch }, root);
  if (schema.const !== undefined || schema.enum) return schema.const ?? schema.enum[0];
  const type = [schema.type].flat()[0];
  if (type === 'object')
    return Object.fromEntries(
      (schema.required ?? []).map((key) => [key, sampleOf(schema.properties?.[key] ?? {}, root)]),
    );
  if (type === 'array') return times(schema.minItems ?? 0, () => sampleOf(schema.items ?? {}, root));
  if (type === 'number' || type === 'integer') return schema.minimum ?? 1;
  if (type === 'boolean') return true;
  const texts = ['x'.repeat(schema.minLength || 1), '2027-01', '2027-01-01', 'https://example.org/', 'AS1'];
  return texts.find((text) => new RegExp(schema.pattern ?? '').test(text));
}
