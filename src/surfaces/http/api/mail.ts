import type { RouteTable } from './route.ts';

export const mailRoutes = {} satisfies RouteTable;
