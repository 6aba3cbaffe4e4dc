import type { pictureRoutes } from '../api/pictures.ts';
import type { Handlers } from '../handler.ts';

export const pictureHandlers: Handlers<keyof typeof pictureRoutes> = {};
