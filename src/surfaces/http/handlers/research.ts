import type { researchRoutes } from '../api/research.ts';
import type { Handlers } from '../handler.ts';

export const researchHandlers: Handlers<keyof typeof researchRoutes> = {};
