import type { RouteTable } from './route.ts';

export const skillRoutes = {} satisfies RouteTable;
