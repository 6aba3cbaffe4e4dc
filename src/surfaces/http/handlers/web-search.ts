import type { webSearchRoutes } from '../api/web-search.ts';
import type { Handlers } from '../handler.ts';

export const webSearchHandlers: Handlers<keyof typeof webSearchRoutes> = {};
