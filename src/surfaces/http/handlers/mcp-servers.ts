import type { mcpServerRoutes } from '../api/mcp-servers.ts';
import type { Handlers } from '../handler.ts';

export const mcpServerHandlers: Handlers<keyof typeof mcpServerRoutes> = {};
