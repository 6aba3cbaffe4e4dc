import * as z from 'zod';
import type { McpServer } from '../core/mcp.ts';

export const McpSection = z.record(z.string(), z.looseObject({}));
export type McpSection = z.infer<typeof McpSection>;

export function mcpServersOf(section: McpSection = {}, _home: string): McpServer[] {
  const Entry = z.union([
    z.object({ url: z.string(), headers: z.record(z.string(), z.string()).default({}) }),
    z.object({
      command: z.string(),
      args: z.array(z.string()).default([]),
      env: z.record(z.string(), z.string()).default({}),
    }),
  ]);
  return Object.entries(section).map(([name, entry]) => ({
    name,
    address: Entry.parse(entry),
    enabled: true,
    trust: entry.trust === 'all' || entry.trust === 'read_only' ? entry.trust : 'none',
    secrets: [],
  }));
}
