import type { RouteTable } from './route.ts';

export const shellJobRoutes = {
  'DELETE /api/shell-jobs/{id}': {
    summary: "Stop a background command. A session's stream lists it as background work with the label `Job`.",
    access: 'user',
  },
} satisfies RouteTable;
