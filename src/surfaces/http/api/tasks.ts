import type { RouteTable } from './route.ts';

export const taskRoutes = {} satisfies RouteTable;
