import * as z from 'zod';

export const PictureType = z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);

export interface Picture {
  name: string;
  type: z.infer<typeof PictureType>;
  bytes: Uint8Array;
}

/** A picture as it is logged. `id` names a blob of the session. */
export const StoredPicture = z.object({ id: z.string(), name: z.string(), type: PictureType });
export type StoredPicture = z.infer<typeof StoredPicture>;
