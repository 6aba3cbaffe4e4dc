import type { RouteTable } from './route.ts';

export const telegramRoutes = {} satisfies RouteTable;
