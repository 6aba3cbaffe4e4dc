import * as z from 'zod';
import { McpTrust } from '../../../core/mcp.ts';
import type { Route, RouteTable } from './route.ts';

const Server = z
  .object({
    name: z.string(),
    target: z.string().describe('Its command line or URL, with secrets masked.'),
    local: z.boolean(),
    settings: z.array(z.string()).describe('The names of its variables or headers. Their values are never given.'),
    enabled: z.boolean(),
    trust: McpTrust,
    state: z.enum(['disabled', 'idle', 'connecting', 'connected', 'failed', 'sign_in']),
    problem: z.string().optional(),
    notes: z.array(z.string()),
    signedIn: z.boolean().optional().describe('Absent where OAuth does not apply.'),
    tools: z.array(
      z.object({ name: z.string(), description: z.string(), readOnly: z.boolean(), allowed: z.boolean() }),
    ),
    errors: z.array(z.object({ at: z.string(), message: z.string() })),
    stderr: z.string(),
  })
  .meta({ id: 'McpServer' });
export type ShownServer = z.infer<typeof Server>;

const Added = z.object({ added: z.array(z.object({ name: z.string(), notes: z.array(z.string()) })) });

const admin = { access: 'admin' } satisfies Partial<Route>;
/** A server's program outlives a leaked token, and so does trust. */
const lasting = { access: 'admin', cookieOnly: true } satisfies Partial<Route>;

export const mcpServerRoutes = {
  'GET /api/mcp-servers': {
    ...admin,
    summary: 'List the MCP servers, with the health of your connections to them',
    response: z.object({
      servers: z.array(Server),
      redirectUri: z.string().describe('The address to register with an OAuth provider.'),
    }),
  },
  'POST /api/mcp-servers': {
    ...lasting,
    summary: "Add the servers in another client's JSON, all or none, and start connecting",
    body: z.strictObject({ json: z.string().max(200_000) }),
    response: Added,
  },
  'POST /api/mcp-servers/presets/playwright': {
    ...lasting,
    summary: 'Add the Playwright browser server, and start connecting',
    response: Added,
  },
  'POST /api/mcp-servers/oauth/finish': {
    ...admin,
    summary: 'Finish signing in to an MCP server',
    body: z.strictObject({
      code: z.string().max(10_000),
      state: z.string().max(200),
      iss: z.string().max(2000).optional(),
    }),
    response: z.object({ name: z.string() }),
  },
  'PATCH /api/mcp-servers/{name}': {
    ...lasting,
    summary: 'Turn an MCP server on or off, or set its trust',
    body: z.strictObject({ enabled: z.boolean().optional(), trust: McpTrust.optional() }),
  },
  'POST /api/mcp-servers/{name}/restart': { ...admin, summary: 'Connect to an MCP server anew', response: Server },
  'POST /api/mcp-servers/{name}/login': {
    ...admin,
    summary: 'Start signing in to an MCP server',
    response: z.object({ url: z.string().describe('Where to sign in. It leads back to `/?code=…&state=…`.') }),
  },
  'DELETE /api/mcp-servers/{name}/login': { ...admin, summary: 'Forget your sign-in to an MCP server' },
  'DELETE /api/mcp-servers/{name}': { ...admin, summary: 'Remove an MCP server' },
} satisfies RouteTable;
