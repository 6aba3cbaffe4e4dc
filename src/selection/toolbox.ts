import type { Tool, ToolStatus } from '../core/tool.ts';
import { createRanker, type Ranker } from './ranker.ts';

/** The catalog as one run sees it. */
export interface Toolbox {
  status: ToolStatus[];
  /** In catalog order, which is also the order of every offer. */
  permitted: Tool[];
  /** By name or alias, permitted or not. */
  lookUp(name: string): Tool | undefined;
  /** Why the tool may not run, or undefined when it may. */
  refusal(tool: Tool): string | undefined;
  /** Ranks tools that are not permitted too, so that the model can be told of them. */
  rank: Ranker;
  /** Permitted tools for a need put in words, best first. */
  find(query: string): Tool[];
}

/** Names match whatever their letter case and separators: `readFile` is `read_file`. */
const keyOf = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** A server makes a toolbox for every run, all from one catalog. */
const rankers = new WeakMap<Tool[], Ranker>();

export function createToolbox(catalog: Tool[], status: ToolStatus[]): Toolbox {
  const named = catalog.flatMap((tool) => [tool.name, ...(tool.aliases ?? [])].map((name) => [name, tool] as const));
  const exact = new Map(named);
  const loose = new Map(named.map(([name, tool]) => [keyOf(name), tool]));
  const lookUp = (name: string): Tool | undefined => exact.get(name) ?? loose.get(keyOf(name));
  const refusals = new Map(status.flatMap((entry) => (entry.permitted ? [] : [[entry.name, entry.reason] as const])));
  // Built on first use: a run whose tools all fit the budget never ranks.
  const rank: Ranker = (request) => {
    const ranker = rankers.get(catalog) ?? createRanker(catalog.filter((tool) => !tool.appears));
    rankers.set(catalog, ranker);
    return ranker(request);
  };
  return {
    status,
    permitted: catalog.filter((tool) => !refusals.has(tool.name)),
    lookUp,
    refusal: (tool) => refusals.get(tool.name),
    rank,
    find(query) {
      const found = new Set([lookUp(query), ...rank(query).tools.map(({ tool }) => tool)]);
      return [...found].flatMap((tool) => (tool && !tool.appears && !refusals.has(tool.name) ? [tool] : []));
    },
  };
}
