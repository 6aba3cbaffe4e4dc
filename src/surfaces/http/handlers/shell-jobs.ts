import type { shellJobRoutes } from '../api/shell-jobs.ts';
import type { Handlers } from '../handler.ts';

export const shellJobHandlers: Handlers<keyof typeof shellJobRoutes> = {};
