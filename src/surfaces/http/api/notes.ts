import type { RouteTable } from './route.ts';

export const noteRoutes = {} satisfies RouteTable;
