import type { Client, RequestOptions } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { Listed, type Lists } from './lists.ts';

const MAX_PAGES = 1000;
const MAX_ITEMS = 20_000;

const described = { name: z.string(), description: z.string().optional().catch(undefined) };

interface List<Item> {
  method: string;
  field: string;
  item: z.ZodType<Item>;
  key(item: Item): string;
}
const list = <Item>(kind: List<Item>): List<Item> => kind;

const TOOLS = list({ method: 'tools/list', field: 'tools', item: Listed, key: ({ name }) => name });
export const RESOURCES = list({
  method: 'resources/list',
  field: 'resources',
  item: z.object({ ...described, uri: z.string() }),
  key: ({ uri }) => uri,
});
export const TEMPLATES = list({
  method: 'resources/templates/list',
  field: 'resourceTemplates',
  item: z.object({ ...described, uriTemplate: z.string() }),
  key: ({ uriTemplate }) => uriTemplate,
});
export const PROMPTS = list({
  method: 'prompts/list',
  field: 'prompts',
  item: z.object({
    ...described,
    arguments: z.array(z.object({ name: z.string(), required: z.boolean().optional() })).catch([]),
  }),
  key: ({ name }) => name,
});

const Page = z.looseObject({ nextCursor: z.string().nullish() });

/** Follows cursors until one repeats. A duplicate or malformed entry is passed over, and does not spoil the rest. */
export async function listAll<Item>(
  client: Client,
  { method, field, item, key }: List<Item>,
  { enough = MAX_ITEMS, ...options }: RequestOptions & { enough?: number } = {},
): Promise<Item[]> {
  const items = new Map<string, Item>();
  const cursors = new Set<string | undefined>();
  let cursor: string | undefined;
  while (!cursors.has(cursor) && cursors.size < MAX_PAGES && items.size < enough) {
    cursors.add(cursor);
    const page = await client.request({ method, params: cursor ? { cursor } : {} }, Page, options);
    for (const entry of z.array(z.unknown()).catch([]).parse(page[field])) {
      const { data } = item.safeParse(entry);
      if (data && !items.has(key(data))) items.set(key(data), data);
    }
    cursor = page.nextCursor || undefined;
  }
  return [...items.values()].slice(0, enough);
}

export async function listsOf(client: Client): Promise<Lists> {
  const offered = client.getServerCapabilities() ?? {};
  // Many servers declare a capability and have no list for it.
  const hasAny = async <Item>(capability: unknown, kind: List<Item>): Promise<boolean> =>
    Boolean(capability) && (await listAll(client, kind, { enough: 1, timeout: 5000 }).catch(() => [])).length > 0;
  const [tools, resources, templates, prompts] = await Promise.all([
    offered.tools ? listAll(client, TOOLS) : [],
    hasAny(offered.resources, RESOURCES),
    hasAny(offered.resources, TEMPLATES),
    hasAny(offered.prompts, PROMPTS),
  ]);
  const callable = tools.filter(({ execution }) => execution?.taskSupport !== 'required');
  return { tools: callable.sort((a, b) => (a.name < b.name ? -1 : 1)), resources: resources || templates, prompts };
}
