import type { RouteTable } from './route.ts';

export const webhookRoutes = {} satisfies RouteTable;
