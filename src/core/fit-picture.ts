import type { Sharp } from 'sharp';
import { messageOf, UsageError } from './errors.ts';
import { imageTypeOf, type Picture } from './picture.ts';
import { count, oneLine } from './text.ts';

/** Providers scale a longer side down themselves, or refuse it. */
const MAX_SIDE = 1568;
/** A PNG that is larger than this holds a photo, which JPEG packs far better. */
const MAX_PNG_BYTES = 1_000_000;
/** A JPEG is scaled while it is decoded. The others may have to be held whole. */
const MAX_MEGAPIXELS = { jpeg: 110, other: 50 };

export interface Fitted {
  picture: Picture;
  /** Of the original, upright. */
  width: number;
  height: number;
  scaled: boolean;
}

export class DamagedPicture extends UsageError {}

const damaged = (name: string, error: unknown): DamagedPicture =>
  new DamagedPicture(`${name} is a damaged picture (${oneLine(messageOf(error), 100)}).`);

/** Reads only the header. Throws a `UsageError` for a picture that is refused or damaged. */
export async function openPicture(
  name: string,
  bytes: Uint8Array,
): Promise<{ image: Sharp; width: number; height: number }> {
  const type = imageTypeOf(bytes);
  if (!type) throw new UsageError(`${name} is not a PNG, JPEG, WebP, GIF, AVIF or TIFF picture.`);
  if (type === 'image/heic')
    throw new UsageError(`${name} is a HEIC picture, which Quiver cannot read. Export it as JPEG.`);
  const { default: sharp } = await import('sharp');
  sharp.cache(false);
  // Cameras write files that raise warnings and are sound.
  const image = sharp(bytes, { autoOrient: true, limitInputPixels: false, failOn: 'error' });
  const { autoOrient } = await image.metadata().catch((error: unknown) => Promise.reject(damaged(name, error)));
  const { width, height } = autoOrient;
  const limit = MAX_MEGAPIXELS[type === 'image/jpeg' ? 'jpeg' : 'other'];
  if (width * height > limit * 1e6) {
    throw new UsageError(
      `${name} has ${count(width)} × ${count(height)} pixels, and the limit is ${limit} megapixels. Scale it down.`,
    );
  }
  return { image, width, height };
}

/** A picture as every provider takes it: an upright PNG or JPEG of modest size, with no metadata and so no location. */
export async function fitPicture(name: string, bytes: Uint8Array): Promise<Fitted> {
  const { image, width, height } = await openPicture(name, bytes);
  const size = { width, height, scaled: Math.max(width, height) > MAX_SIDE };
  // Some servers drop transparency to black, on which dark lines vanish.
  image.resize(MAX_SIDE, MAX_SIDE, { fit: 'inside', withoutEnlargement: true }).flatten({ background: 'white' });
  try {
    const png = imageTypeOf(bytes) === 'image/jpeg' ? undefined : await image.png().toBuffer();
    if (png && png.length <= MAX_PNG_BYTES) return { picture: { name, type: 'image/png', bytes: png }, ...size };
    return { picture: { name, type: 'image/jpeg', bytes: await image.jpeg({ quality: 85 }).toBuffer() }, ...size };
  } catch (error) {
    throw damaged(name, error);
  }
}
