import type { subagentRoutes } from '../api/subagents.ts';
import type { Handlers } from '../handler.ts';

export const subagentHandlers: Handlers<keyof typeof subagentRoutes> = {};
