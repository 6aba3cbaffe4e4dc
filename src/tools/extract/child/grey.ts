import sharp, { type Sharp } from 'sharp';

/** One byte a pixel, row by row. */
export interface Grey {
  width: number;
  height: number;
  data: Uint8Array;
}

const MIDDLE = 128;
/** The ground is judged at no more than this size, in a window that is wider than a letter's strokes. */
const GROUND_PIXELS = 1_000_000;
const GROUND_WINDOW = 19;
/** A ground that is this far from the usual one is another. */
const GROUND_STEP = 60;
/** Of the picture. A button is about as small. */
const LEAST_GROUND = 0.001;
const BORDER_STEP = 4;
const CONTRAST = 1.6;

const sharpOf = ({ width, height, data }: Grey): Sharp => sharp(data, { raw: { width, height, channels: 1 } });

export async function greyOf(image: Sharp): Promise<Grey> {
  const { data, info } = await image.greyscale().raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
}

export function asPgm({ width, height, data }: Grey): Buffer {
  return Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), data]);
}

/** OCR was trained on dark text on a light ground. */
export function onLightGround(image: Grey): Grey {
  const dark = image.data.reduce((sum, value) => sum + Number(value < MIDDLE), 0);
  return dark > image.data.length / 2 ? { ...image, data: image.data.map((value) => 255 - value) } : image;
}

/**
 * Whatever differs from its surroundings, as ink on white: OCR takes a coloured bar or button for a picture, and
 * skips its words. Undefined where there is only one ground. `enlarged` is the factor that `image` has been scaled by.
 */
export async function withoutGrounds(image: Grey, enlarged: number): Promise<Grey | undefined> {
  const { width, height, data } = image;
  const scale = Math.min(1 / enlarged, Math.sqrt(GROUND_PIXELS / data.length));
  if (Math.min(width, height) * scale <= GROUND_WINDOW) return undefined;
  const small = await greyOf(sharpOf(image).resize(Math.round(width * scale)));
  const grounds = await greyOf(sharpOf(small).median(GROUND_WINDOW));
  const usual = grounds.data.toSorted()[grounds.data.length >> 1] ?? 0;
  const others = grounds.data.reduce((sum, value) => sum + Number(Math.abs(value - usual) > GROUND_STEP), 0);
  if (others < LEAST_GROUND * grounds.data.length) return undefined;
  const atFullSize = async (part: Grey): Promise<Uint8Array> =>
    (await greyOf(sharpOf(part).resize(width, height, { fit: 'fill' }))).data;
  const ground = await atFullSize(grounds);
  const blurred = await atFullSize(await greyOf(sharpOf(grounds).blur(2)));
  const inked = data.map((value, at) => {
    const [here = 0, around = 0] = [ground[at], blurred[at]];
    // The border between two grounds would be read as letters.
    const isBorder = Math.abs(here - around) > BORDER_STEP;
    return isBorder ? 255 : Math.max(0, 255 - CONTRAST * Math.abs(value - here));
  });
  return { ...image, data: inked };
}

/** Whether what is not transparent is mostly light. */
export async function hasLightInk(image: Sharp): Promise<boolean> {
  const rgba = await image.clone().resize(200, 200, { fit: 'fill' }).toColourspace('srgb').raw().toBuffer();
  let balance = 0;
  for (let at = 0; at < rgba.length; at += 4) balance += ((rgba[at + 1] ?? 0) - MIDDLE) * (rgba[at + 3] ?? 0);
  return balance > 0;
}
