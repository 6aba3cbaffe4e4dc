import * as z from 'zod';

/** Which of a server's tools run unasked: none, those that it marks read-only, or all. */
export const McpTrust = z.enum(['none', 'read_only', 'all'], { error: 'must be none, read_only or all' });
export type McpTrust = z.infer<typeof McpTrust>;

export interface StdioAddress {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
}

export interface HttpAddress {
  url: string;
  headers: Record<string, string>;
  /** For a server that does not register clients by itself. */
  oauth?: { client_id?: string; client_secret?: string; scope?: string };
}

/** An MCP server that the operator configured, with its variables filled in and its secrets unsealed. */
export interface McpServer {
  name: string;
  address: StdioAddress | HttpAddress;
  enabled: boolean;
  trust: McpTrust;
  /** For one call, in seconds. */
  timeout?: number;
  /** Why it cannot be used as it is configured. */
  problem?: string;
  /** The values in its address that nothing may show. */
  secrets: string[];
  /** Its only tools that may be used, by the server's own names. */
  include?: string[];
  exclude?: string[];
  /** What in its entry has no effect. */
  notes?: string[];
}

/** Whether the server's entry lets Quiver use the tool that the server calls `tool`. */
export const allowsTool = ({ include, exclude }: McpServer, tool: string): boolean =>
  !exclude?.includes(tool) && (include?.includes(tool) ?? true);

/** `text` without the server's secrets, however short they are. */
export const masked = ({ secrets }: Pick<McpServer, 'secrets'>, text: string): string =>
  secrets.toSorted((a, b) => b.length - a.length).reduce((rest, secret) => rest.replaceAll(secret, '•••'), text);

export const quoted = (word: string): string => (/^[\w@%+=:,./~•-]+$/.test(word) ? word : JSON.stringify(word));

/** The command line or the URL, fit to be shown. */
export function targetOf(server: Pick<McpServer, 'address' | 'secrets'>): string {
  const { address } = server;
  if ('url' in address) return masked(server, address.url);
  return address.command && [address.command, ...address.args].map((word) => quoted(masked(server, word))).join(' ');
}

/** The family of a server's tools. The prefix keeps a server called "notes" from being every member's. */
export const mcpFamily = ({ name }: McpServer): { name: string; summary: string } => ({
  name: `mcp-${name.toLowerCase().replace(/[\s,*]/g, '_')}`,
  summary: `tools of the MCP server ${name}`,
});
