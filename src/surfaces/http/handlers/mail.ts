import type { mailRoutes } from '../api/mail.ts';
import type { Handlers } from '../handler.ts';

export const mailHandlers: Handlers<keyof typeof mailRoutes> = {};
