import type { RouteTable } from './route.ts';

export const documentRoutes = {} satisfies RouteTable;
