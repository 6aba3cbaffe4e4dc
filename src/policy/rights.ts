import type { Tool } from '../core/tool.ts';
import { hasFamily, MEMBERS_TOOLS, type Rights } from '../core/user.ts';

/** Why a user with these rights may not use `tool`, or undefined when they may. */
export function lackingRight(tool: Pick<Tool, 'name' | 'family' | 'adminOnly'>, rights: Rights): string | undefined {
  if (rights.role === 'admin') return undefined;
  if (tool.adminOnly) return 'for admins only';
  const family = tool.family.name;
  const has = MEMBERS_TOOLS.includes(tool.name) || hasFamily(rights, family);
  return has ? undefined : `an admin has not given you the ${family} tools`;
}
