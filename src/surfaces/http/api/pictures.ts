import type { RouteTable } from './route.ts';

export const pictureRoutes = {} satisfies RouteTable;
