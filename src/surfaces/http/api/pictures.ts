import { PictureType } from '../../../core/picture.ts';
import type { RouteTable } from './route.ts';

export const pictureRoutes = {
  'GET /api/sessions/{id}/pictures/{picture}': {
    summary: "A picture that was attached to a message or is part of a tool's result",
    access: 'user',
    produces: PictureType.options,
  },
} satisfies RouteTable;
