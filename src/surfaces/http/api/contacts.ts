import type { RouteTable } from './route.ts';

export const contactRoutes = {} satisfies RouteTable;
