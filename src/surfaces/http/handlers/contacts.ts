import type { contactRoutes } from '../api/contacts.ts';
import type { Handlers } from '../handler.ts';

export const contactHandlers: Handlers<keyof typeof contactRoutes> = {};
