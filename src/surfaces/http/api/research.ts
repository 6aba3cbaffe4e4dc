import type { RouteTable } from './route.ts';

export const researchRoutes = {} satisfies RouteTable;
