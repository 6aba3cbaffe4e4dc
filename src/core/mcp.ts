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
}
