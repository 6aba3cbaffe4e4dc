import type { calendarRoutes } from '../api/calendar.ts';
import type { Handlers } from '../handler.ts';

export const calendarHandlers: Handlers<keyof typeof calendarRoutes> = {};
