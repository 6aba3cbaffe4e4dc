import type { RouteTable } from './route.ts';

export const speechRoutes = {} satisfies RouteTable;
