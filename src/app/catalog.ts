import type { Outside } from '../core/outside.ts';
import type { UserData } from '../core/shelf.ts';
import type { Tool } from '../core/tool.ts';
import { builtinTools } from '../tools/catalog.ts';
import type { AppOptions } from './contract.ts';

/** Every tool that there is for this user, permitted or not. */
export async function catalogFor(
  { tools }: AppOptions,
  _user: { data: UserData; outside: Outside },
): Promise<{ catalog: Tool[]; warnings: string[] }> {
  return { catalog: tools ? [...builtinTools, ...tools] : builtinTools, warnings: [] };
}
