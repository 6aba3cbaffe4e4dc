import type { RouteTable } from './route.ts';

export const providerRoutes = {} satisfies RouteTable;
