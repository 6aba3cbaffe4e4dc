import type { RouteTable } from './route.ts';

export const shellJobRoutes = {} satisfies RouteTable;
