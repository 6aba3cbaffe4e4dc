import type { RouteTable } from './route.ts';

export const researchRoutes = {
  'DELETE /api/background/{id}': {
    summary: "Cancel background work, such as research. A session's stream lists it. Answers 404 once it has ended.",
    access: 'user',
  },
} satisfies RouteTable;
