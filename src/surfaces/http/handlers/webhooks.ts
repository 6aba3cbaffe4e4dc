import type { webhookRoutes } from '../api/webhooks.ts';
import type { Handlers } from '../handler.ts';

export const webhookHandlers: Handlers<keyof typeof webhookRoutes> = {};
