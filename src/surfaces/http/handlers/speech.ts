import type { speechRoutes } from '../api/speech.ts';
import type { Handlers } from '../handler.ts';

export const speechHandlers: Handlers<keyof typeof speechRoutes> = {};
