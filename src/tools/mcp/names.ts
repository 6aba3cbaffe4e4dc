import { createHash } from 'node:crypto';
import type { Tool } from '../../core/tool.ts';
import { looseName, sanitised, serverPrefix } from '../../core/tool-name.ts';

/** The longest name that every provider takes. */
const MAX_NAME = 64;
/** What a name that must be shortened keeps of its server's, so that the tool's own part still shows. */
const MAX_SERVER_PART = 24;
const HASH_LENGTH = 8;

export type Naming = Pick<Tool, 'name' | 'filteredAs'>;

const plainName = (server: string, tool: string): string => `${serverPrefix(server)}__${sanitised(tool)}`;

function hashedName(server: string, tool: string, attempt: number): string {
  const hash = createHash('sha256')
    .update(JSON.stringify([server, tool, attempt]))
    .digest('hex');
  const room = MAX_NAME - HASH_LENGTH - 1;
  const plain = plainName(server, tool);
  const stem = plain.length <= room ? plain : plainName(server.slice(0, MAX_SERVER_PART), tool).slice(0, room);
  return `${stem}_${hash.slice(0, HASH_LENGTH)}`;
}

/**
 * Names every listed tool `<server>__<tool>`, in letters that all providers take, and gives the result by server and tool.
 * A name that is too long, or could be taken for another or for one of `reserved`, ends in a hash. All the parties
 * to a clash get one, so that a name, and what was granted to it, never passes to another tool by order of listing.
 */
export function nameTools(
  lists: readonly { server: string; tools: readonly string[] }[],
  reserved: readonly Pick<Tool, 'name' | 'aliases'>[],
): Map<string, Map<string, Naming>> {
  const claims = new Map<string, number>();
  const claim = (name: string): void => void claims.set(looseName(name), (claims.get(looseName(name)) ?? 0) + 1);
  for (const { name, aliases = [] } of reserved) for (const it of [name, ...aliases]) claim(it);
  for (const { server, tools } of lists) for (const tool of new Set(tools)) claim(plainName(server, tool));

  function naming(server: string, tool: string): Naming {
    const [original, plain] = [`${server}__${tool}`, plainName(server, tool)];
    let name = plain;
    if (plain.length > MAX_NAME || claims.get(looseName(plain)) !== 1) {
      for (let attempt = 0; claims.has(looseName(name)); attempt++) name = hashedName(server, tool, attempt);
      claim(name);
    }
    return { name, filteredAs: [...new Set([original, plain])].filter((it) => it !== name) };
  }
  return new Map(
    lists.map(({ server, tools }) => [
      server,
      new Map([...new Set(tools)].map((tool) => [tool, naming(server, tool)])),
    ]),
  );
}
