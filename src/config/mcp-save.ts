/** Changes to the MCP servers in the user's file. */
import * as z from 'zod';
import { Conflict, NotFound, UsageError } from '../core/errors.ts';
import type { McpServer, McpTrust } from '../core/mcp.ts';
import { suggestion } from '../core/text.ts';
import { parseConfig, readConfigFile } from './file.ts';
import { entryOf, MAX_SECONDS, mapTexts } from './mcp-entry.ts';
import { secretsIn } from './mcp-secrets.ts';
import { MAX_SERVERS, McpSection, McpSections, mcpServersOf, serverOf, VARIABLE } from './mcp-servers.ts';
import { configPath } from './paths.ts';
import { type Edit, editConfig } from './save.ts';
import { isSealed, seal } from './secret-box.ts';

const KEYS = McpSections.keyof().options;
const WRAPPERS = ['mcp', 'servers', ...KEYS];

const RULE_SECTIONS = ['tools', 'permission', 'permissions', 'excludeTools'];
/** Gemini CLI's. */
const ServerRules = z.object({ allowed: z.array(z.string()), excluded: z.array(z.string()) }).partial();

const sectionsIn = (home: string): McpSections => readConfigFile(configPath(home), McpSections)?.values ?? {};

/** As the file is now. */
export const savedServers = (home: string): McpServer[] => mcpServersOf(sectionsIn(home), home);

export function serverNamed(servers: McpServer[], name: string): McpServer {
  const found = servers.find((server) => server.name === name);
  if (found) return found;
  const names = servers.map((server) => server.name);
  throw new NotFound(`There is no MCP server ${JSON.stringify(name)}.${suggestion(name, names)}`);
}

const isEntry = (value: unknown): boolean =>
  ['command', 'url', 'serverUrl', 'httpUrl'].some((key) => Object.hasOwn(Object(value), key));

/** The servers in what was copied from another client's file: the whole of it, a section, or `"name": {…}`. */
export function entriesInPasted(pasted: string): McpSection {
  const unfenced = pasted.trim().replace(/^```\w*|```$/g, '');
  const text = unfenced.trimStart().startsWith('"') ? `{${unfenced}\n}` : unfenced;
  const file: McpSection = parseConfig(text, 'The JSON', z.looseObject({}), { foreign: true })?.values ?? {};
  const rules = RULE_SECTIONS.find((key) => Object.hasOwn(file, key) && !isEntry(file[key]));
  if (rules) {
    throw new UsageError(
      `The JSON's "${rules}" may restrict tools, and cannot be carried over. Leave it out, and give each server its "disabled_tools".`,
    );
  }
  let found = file;
  for (;;) {
    const outer = found;
    const wrapper = WRAPPERS.findLast((key) => Object.hasOwn(outer, key) && !isEntry(outer[key]));
    if (!wrapper) break;
    found = McpSection.safeParse(outer[wrapper]).data ?? {};
  }
  const { allowed, excluded } = ServerRules.safeParse(file.mcp).data ?? {};
  const ruled = Object.entries(found).map(([name, entry]) => {
    const isOut = excluded?.includes(name) || allowed?.includes(name) === false;
    return [name, isOut ? { ...Object(entry), disabled: true } : entry];
  });
  if (Object.values(found).some(isEntry)) return Object.fromEntries(ruled);
  throw new UsageError('The JSON names no server. Write {"NAME": {"command": …}} or {"NAME": {"url": …}}.');
}

/** The server that `addServers` would add. Throws where it would not. */
export function checkedServer(home: string, name: string, written: unknown, saved = savedServers(home)): McpServer {
  const server = serverOf(name, written, home);
  if (server.problem) throw new UsageError(`${JSON.stringify(name)} cannot be added: ${server.problem}.`);
  if (saved.some((other) => other.name.toLowerCase() === name.toLowerCase())) {
    throw new Conflict(`There is already an MCP server ${JSON.stringify(name)}. Remove it, or choose another name.`);
  }
  return server;
}

/** In Quiver's own spelling, with each text that holds a secret sealed. Variables stay variables. */
function storedForm(written: unknown, home: string): object {
  const { address, envFile, enabled, trust, timeout, include, exclude } = entryOf(written);
  const sealed = mapTexts(address, (text, label) =>
    !isSealed(text) && secretsIn(text.replace(VARIABLE, ''), label).length > 0 ? seal(home, text) : text,
  );
  return {
    ...Object.fromEntries(Object.entries(sealed).filter(([, value]) => Object.keys(value).length > 0)),
    // As text, a lone program with a space in its name would be read as a command line.
    ...('command' in sealed && /^[\w.-]+ /.test(sealed.command) && { command: [sealed.command] }),
    timeout: timeout && timeout > MAX_SECONDS ? Math.round(timeout * 1000) : timeout,
    ...{ envFile, enabled_tools: include, disabled_tools: exclude },
    ...(trust !== 'none' && { trust }),
    ...(!enabled && { disabled: true }),
  };
}

/** All of them or none. Their `notes` say what was left out. */
export async function addServers(home: string, entries: McpSection): Promise<McpServer[]> {
  const added: McpServer[] = [];
  await editConfig(home, () => {
    const sections = sectionsIn(home);
    const saved = mcpServersOf(sections, home);
    if (saved.length + Object.keys(entries).length > MAX_SERVERS) {
      throw new UsageError(`There can be at most ${MAX_SERVERS} MCP servers.`);
    }
    for (const [name, entry] of Object.entries(entries))
      added.push(checkedServer(home, name, entry, [...saved, ...added]));
    const key = KEYS.find((it) => sections[it]) ?? 'mcp_servers';
    return added.map(({ name }) => ({ path: [key, name], value: storedForm(entries[name], home) }));
  });
  return added;
}

function editServer(home: string, name: string, edits: (written: unknown) => Edit[]): Promise<void> {
  return editConfig(home, () => {
    const sections = sectionsIn(home);
    serverNamed(mcpServersOf(sections, home), name);
    return KEYS.filter((key) => Object.hasOwn(sections[key] ?? {}, name)).flatMap((key) =>
      edits(sections[key]?.[name]).map(({ path, value }) => ({ path: [key, name, ...path], value })),
    );
  });
}

export const removeServer = (home: string, name: string): Promise<void> =>
  editServer(home, name, () => [{ path: [], value: undefined }]);

export function changeServer(
  home: string,
  name: string,
  { enabled, trust }: { enabled?: boolean; trust?: McpTrust },
): Promise<void> {
  const switched = [
    { path: ['enabled'], value: undefined },
    { path: ['disabled'], value: enabled ? undefined : true },
  ];
  return editServer(home, name, (written) => {
    if (!McpSection.safeParse(written).success)
      throw new UsageError(`The entry of ${name} is not an object. Remove it.`);
    return [...(enabled === undefined ? [] : switched), ...(trust ? [{ path: ['trust'], value: trust }] : [])];
  });
}
