import { NotFound } from '../../../core/errors.ts';
import { imageTypeOf, PictureType } from '../../../core/picture.ts';
import type { pictureRoutes } from '../api/pictures.ts';
import type { Handlers } from '../handler.ts';

export const pictureHandlers: Handlers<keyof typeof pictureRoutes> = {
  /** The type comes from the bytes, whatever a tool or an upload claimed, so nothing served here can run a script. */
  async 'GET /api/sessions/{id}/pictures/{picture}'({ context, own, session, params }) {
    const bytes = await own.blobs.get(session.id, params.picture);
    const type = bytes && PictureType.safeParse(imageTypeOf(bytes)).data;
    if (!bytes || !type) throw new NotFound('There is no such picture.');
    return context.body(new Uint8Array(bytes), 200, { 'content-type': type });
  },
};
