import type { RouteTable } from './route.ts';

export const memoryRoutes = {} satisfies RouteTable;
