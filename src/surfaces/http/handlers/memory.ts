import type { memoryRoutes } from '../api/memory.ts';
import type { Handlers } from '../handler.ts';

export const memoryHandlers: Handlers<keyof typeof memoryRoutes> = {};
