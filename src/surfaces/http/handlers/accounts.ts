import type { providerRoutes } from '../api/accounts.ts';
import type { Handlers } from '../handler.ts';

export const providerHandlers: Handlers<keyof typeof providerRoutes> = {};
