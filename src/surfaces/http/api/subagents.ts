import type { RouteTable } from './route.ts';

export const subagentRoutes = {} satisfies RouteTable;
