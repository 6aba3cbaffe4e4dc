import type { RouteTable } from './route.ts';

export const webSearchRoutes = {} satisfies RouteTable;
