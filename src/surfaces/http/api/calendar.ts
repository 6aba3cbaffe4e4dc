import type { RouteTable } from './route.ts';

export const calendarRoutes = {} satisfies RouteTable;
