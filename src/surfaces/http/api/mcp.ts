import * as z from 'zod';
import type { Route, RouteTable } from './route.ts';

const PROTOCOL = {
  access: 'user',
  tokenOnly: true,
  produces: ['application/json', 'text/event-stream'],
} satisfies Partial<Route>;

export const mcpRoutes = {
  'POST /mcp': {
    summary: 'Your tools, for another agent: MCP over streamable HTTP',
    ...PROTOCOL,
    query: z.object({
      allow: z
        .string()
        .max(4000)
        .optional()
        .describe('Tools whose calls are approved in advance, with commas between.'),
    }),
    body: z.unknown().describe('A JSON-RPC message'),
    maxBytes: 10_000_000,
  },
  'GET /mcp': { summary: 'Answers 405, since Quiver sends nothing outside a request', ...PROTOCOL },
  'DELETE /mcp': { summary: 'End the MCP session that Mcp-Session-Id names', ...PROTOCOL },
} satisfies RouteTable;
