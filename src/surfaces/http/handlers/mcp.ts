import type { mcpRoutes } from '../api/mcp.ts';
import type { Handlers } from '../handler.ts';

export const mcpHandlers: Handlers<keyof typeof mcpRoutes> = {};
