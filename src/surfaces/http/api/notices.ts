import type { RouteTable } from './route.ts';

export const noticeRoutes = {} satisfies RouteTable;
