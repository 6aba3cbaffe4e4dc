import type { draftRoutes } from '../api/drafts.ts';
import type { Handlers } from '../handler.ts';

export const draftHandlers: Handlers<keyof typeof draftRoutes> = {};
