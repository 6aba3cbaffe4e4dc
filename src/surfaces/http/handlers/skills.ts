import type { skillRoutes } from '../api/skills.ts';
import type { Handlers } from '../handler.ts';

export const skillHandlers: Handlers<keyof typeof skillRoutes> = {};
