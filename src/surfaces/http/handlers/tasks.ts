import type { taskRoutes } from '../api/tasks.ts';
import type { Handlers } from '../handler.ts';

export const taskHandlers: Handlers<keyof typeof taskRoutes> = {};
