import type { telegramRoutes } from '../api/telegram.ts';
import type { Handlers } from '../handler.ts';

export const telegramHandlers: Handlers<keyof typeof telegramRoutes> = {};
