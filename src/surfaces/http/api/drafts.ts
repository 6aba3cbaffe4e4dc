import type { RouteTable } from './route.ts';

export const draftRoutes = {} satisfies RouteTable;
