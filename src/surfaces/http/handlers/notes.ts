import type { noteRoutes } from '../api/notes.ts';
import type { Handlers } from '../handler.ts';

export const noteHandlers: Handlers<keyof typeof noteRoutes> = {};
