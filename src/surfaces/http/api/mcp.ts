import type { RouteTable } from './route.ts';

export const mcpRoutes = {} satisfies RouteTable;
