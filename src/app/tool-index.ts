import { readFileSync } from 'node:fs';
import { type PackedIndex, packIndex } from '../selection/ranker.ts';
import { builtinTools } from '../tools/catalog.ts';

/** What the build stores beside the bundle, because to index the examples takes longer than the rest of a short run. */
export const builtinIndex = (): PackedIndex => packIndex(builtinTools.filter((tool) => !tool.appears));

/** Undefined where the source runs without a build. */
export function storedIndex(): PackedIndex | undefined {
  try {
    return JSON.parse(readFileSync(new URL('tool-index.json', import.meta.url), 'utf8'));
  } catch {
    return undefined;
  }
}
