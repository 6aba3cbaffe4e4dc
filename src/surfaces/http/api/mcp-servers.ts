import type { RouteTable } from './route.ts';

export const mcpServerRoutes = {} satisfies RouteTable;
