/** One entry of `mcp_servers`, as any of the common MCP clients spells it. */
import * as z from 'zod';
import { UsageError } from '../core/errors.ts';
import { type HttpAddress, type McpServer, McpTrust, type StdioAddress } from '../core/mcp.ts';

/** Cline counts seconds, up to this many. Gemini CLI and opencode count milliseconds. */
export const MAX_SECONDS = 3600;

const text = z.string({ error: 'must be text in double quotes' });
const scalar = z.union([z.string(), z.number(), z.boolean()], { error: 'must be text' }).transform(String);
const words = z.array(scalar, { error: 'must be a list, such as ["a", "b"]' });
const table = z.record(z.string(), scalar.nullable(), { error: 'must be an object of names and values' });
const flag = z.boolean({ error: 'must be true or false' });
const duration = z.number({ error: 'must be a number of seconds' }).positive().max(86_400_000);
const kind = text.regex(/^(stdio|local|remote|sse|http|streamable[-_]?http)$/i, { error: 'must be stdio or http' });

const OAuth = z
  .object({ client_id: text, clientId: text, client_secret: text, clientSecret: text, scope: text, scopes: words })
  .partial();

const Spelt = z
  .object(
    {
      ...{ type: kind, transport: kind, transportType: kind },
      ...{ command: z.union([text, words], { error: 'must be text' }), args: words, cwd: text },
      ...{ env: table, environment: table, envFile: text },
      ...{ url: text, serverUrl: text, httpUrl: text, headers: table },
      oauth: z.union([OAuth, flag], { error: 'must be an object with client_id, client_secret or scope' }),
      ...{ enabled: flag, disabled: flag },
      trust: z.union([McpTrust, flag], { error: 'must be none, read_only or all' }),
      timeout: z.union([duration, z.object({ request: duration.optional() })], {
        error: 'must be a number of seconds',
      }),
      ...{ enabled_tools: words, includeTools: words, enabledTools: words, tools: words },
      ...{ disabled_tools: words, excludeTools: words, disabledTools: words },
      ...{ autoApprove: z.unknown(), alwaysAllow: z.unknown(), name: z.unknown(), description: z.unknown() },
    },
    { error: 'must be an object with "command" or "url"' },
  )
  .partial();
type Spelt = z.infer<typeof Spelt>;

/** With its variables and sealed values as they are written. */
export type Entry = Omit<McpServer, 'name' | 'secrets' | 'problem'> & { envFile?: string; notes: string[] };

const present = (values: Record<string, string | null> = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(values).flatMap(([name, value]) => (value === null ? [] : [[name, value]])));

function stdioOf({ command = '', args = [], env, environment, cwd }: Spelt): StdioAddress {
  // Cursor takes a whole command line. With a slash in its first word it may be a path that has spaces.
  const isLine = typeof command === 'string' && args.length === 0 && /^[\w.-]+ [^"']*$/.test(command);
  const [program = '', ...first] = isLine ? command.trim().split(/\s+/) : [command].flat();
  if (!program.trim()) throw new UsageError('it needs a "command" or a "url"');
  return { command: program, args: [...first, ...args], env: present({ ...environment, ...env }), cwd };
}

function httpOf(url: string, { headers, oauth }: Spelt): HttpAddress {
  const address = { url: url.trim(), headers: present(headers) };
  if (typeof oauth !== 'object') return address;
  const { client_id = oauth.clientId, client_secret = oauth.clientSecret, scope = oauth.scopes?.join(' ') } = oauth;
  return { ...address, oauth: { client_id, client_secret, scope } };
}

function notesOn(spelt: Spelt, unknown: string[]): string[] {
  const approving = (['autoApprove', 'alwaysAllow'] as const).filter((key) => [spelt[key]].flat().some(Boolean));
  return [
    ...[...approving, ...(spelt.trust === true ? ['trust'] : [])].map(
      (key) =>
        `"${key}" approves nothing as it is written; to run its tools unasked, set "trust" to "read_only" or "all"`,
    ),
    ...unknown.map((key) => `the unknown key "${key}" is ignored`),
  ];
}

/** Throws a `UsageError` whose message is a clause, for the caller to put after the server's name. */
export function entryOf(written: unknown): Entry {
  const { data: spelt, error } = Spelt.safeParse(written);
  if (!spelt) {
    const [issue] = error.issues;
    throw new UsageError(`${issue?.path.length ? `"${issue.path.join('.')}"` : 'it'} ${issue?.message}`);
  }
  const unknown = Object.keys(Object(written)).filter((key) => !Object.hasOwn(Spelt.shape, key));
  // A restriction that was passed over would leave tools on.
  const restriction = unknown.find((key) => /tool|^disab|clude/i.test(key));
  if (restriction) {
    throw new UsageError(`"${restriction}" is unknown; write "enabled_tools", "disabled_tools" or "disabled"`);
  }
  const url = spelt.httpUrl ?? spelt.url ?? spelt.serverUrl;
  if (url && spelt.command) throw new UsageError('it has both a "command" and a "url"; keep one');
  const timeout = typeof spelt.timeout === 'object' ? spelt.timeout.request : spelt.timeout;
  const only = [spelt.enabled_tools, spelt.includeTools, spelt.enabledTools, spelt.tools].flatMap((list) =>
    list && !list.includes('*') ? [list] : [],
  );
  const never = [spelt.disabled_tools, spelt.excludeTools, spelt.disabledTools].flatMap((list) => list ?? []);
  const pattern = never.find((tool) => tool !== '*' && tool.includes('*'));
  if (pattern) throw new UsageError(`"${pattern}" would turn off no tool; give each by its exact name`);
  return {
    address: url ? httpOf(url, spelt) : stdioOf(spelt),
    envFile: spelt.envFile,
    enabled: spelt.enabled !== false && !spelt.disabled,
    trust: typeof spelt.trust === 'string' ? spelt.trust : 'none',
    timeout: timeout && timeout > MAX_SECONDS ? timeout / 1000 : timeout,
    include: never.includes('*') ? [] : only[0]?.filter((tool) => only.every((list) => list.includes(tool))),
    exclude: never.length > 0 ? never : undefined,
    notes: notesOn(spelt, unknown),
  };
}

type Address = McpServer['address'];

/** `address` with each of its texts changed. `label` is the variable, header or flag that a text belongs to. */
export function mapTexts(address: Address, change: (text: string, label: string) => string): Address {
  const each = (values: Record<string, string | undefined>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, change(value, name)]])),
    );
  if ('url' in address) {
    const { url, headers, oauth } = address;
    return { url: change(url, ''), headers: each(headers), ...(oauth && { oauth: each(oauth) }) };
  }
  const { command, args, env, cwd } = address;
  const flagBefore = (index: number): string => /^--?[\w-]+$/.exec(args[index - 1] ?? '')?.[0] ?? '';
  return {
    command: change(command, ''),
    args: args.map((arg, index) => change(arg, flagBefore(index))),
    env: each(env),
    ...(cwd && { cwd: change(cwd, '') }),
  };
}
