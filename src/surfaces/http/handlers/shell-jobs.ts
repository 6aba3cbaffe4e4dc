import type { shellJobRoutes } from '../api/shell-jobs.ts';
import type { Handlers } from '../handler.ts';

export const shellJobHandlers: Handlers<keyof typeof shellJobRoutes> = {
  async 'DELETE /api/shell-jobs/{id}'({ server, user, params }) {
    const { sessionId } = await server.jobsOf(user.id).stop(params.id, 'by the user');
    server.store.bus.signals.publish(sessionId, { type: 'changed' });
  },
};
