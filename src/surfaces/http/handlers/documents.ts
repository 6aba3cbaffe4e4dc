import type { documentRoutes } from '../api/documents.ts';
import type { Handlers } from '../handler.ts';

export const documentHandlers: Handlers<keyof typeof documentRoutes> = {};
