import * as z from 'zod';

export const PictureType = z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);

export interface Picture {
  name: string;
  type: z.infer<typeof PictureType>;
  bytes: Uint8Array;
}

/** A picture as it is logged. `id` names a blob of the session. */
export const StoredPicture = z.object({
  id: z.string(),
  name: z.string(),
  type: PictureType,
  /** The copy that a model is sent, where the picture itself is too large or of a type that some refuse. */
  fitted: z.object({ id: z.string(), type: PictureType }).optional(),
});
export type StoredPicture = z.infer<typeof StoredPicture>;

/** How each format begins, in Latin-1. AVIF comes before HEIC, whose container it shares. */
const SIGNATURES = [
  ['image/png', /^\x89PNG\r\n/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
  ['image/tiff', /^(II\*\0|MM\0\*)/],
  ['image/avif', /^\0.{3}ftyp.{0,20}avi[fs]/s],
  ['image/heic', /^\0.{3}ftyp(he[iv][cxms]|m[is]f1)/s],
] as const;

/** The type that the bytes themselves show. SVG is text, which can hold scripts, and is never a picture here. */
export function imageTypeOf(bytes: Uint8Array): (typeof SIGNATURES)[number][0] | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 32));
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

export const base64Of = ({ bytes }: Picture): string => Buffer.from(bytes).toString('base64');
