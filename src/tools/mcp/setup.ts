import { createHash } from 'node:crypto';
import { type McpServer, masked } from '../../core/mcp.ts';

/** What ties a grant to a server as it was configured. It outlasts a new key, and tells nothing of the secrets. */
export function setupOf(server: McpServer): string {
  const open = (_: string, value: unknown): unknown => (typeof value === 'string' ? masked(server, value) : value);
  const hash = createHash('sha256').update(JSON.stringify([server.name, server.address], open));
  return `setup ${hash.digest('hex').slice(0, 8)}`;
}
