import { decode } from 'fast-png';
import { imageSize } from 'image-size';
import Tesseract from 'tesseract.js';
import { count } from '../../../core/text.ts';
import type { Language } from '../language.ts';
import { MAX_PIXELS } from '../limits.ts';
import { asPgm, enlarged, type Grey, onLightGround } from './grey.ts';
import { drawPage, openPdf } from './pdf-picture.ts';

/** About 240 dots an inch on A4. */
const PAGE_SIDE = 2800;
/** Text on a screen is too small for OCR, so a picture is enlarged as far as this allows. */
const ENLARGED_PIXELS = 9_000_000;
const MAX_FACTOR = 3;
const FORMATS = ['png', 'jpg', 'webp', 'gif', 'bmp'];
const NOT_A_PICTURE = 'It is damaged, or is not a PNG, JPEG, WebP, GIF or BMP picture or a PDF.';

/** With a folder and no cache, the library neither downloads nor writes anything. */
function start({ codes, folder, gzip }: Language): Promise<Tesseract.Worker> {
  return new Promise((resolve, reject) => {
    // The library reports data that it cannot load only to this handler.
    const errorHandler = (): void => reject(new Error(`The OCR data for ${codes.join('+')} in ${folder} is damaged.`));
    const options = { langPath: folder, gzip, cacheMethod: 'none', errorHandler };
    Tesseract.createWorker(codes, Tesseract.OEM.LSTM_ONLY, options).then(resolve, reject);
  });
}

async function recognize(worker: Tesseract.Worker, image: Grey): Promise<Reading> {
  const pgm = asPgm(onLightGround(image));
  const read = async (mode: Tesseract.PSM): Promise<Reading> => {
    await worker.setParameters({ tessedit_pageseg_mode: mode, user_defined_dpi: '240' });
    const { text, confidence } = (await worker.recognize(pgm)).data;
    return { text: text.replace(/\n{3,}/g, '\n\n').trim(), confidence };
  };
  const page = await read(Tesseract.PSM.AUTO);
  // The search for columns finds nothing in a picture of a word or two.
  return page.text ? page : read(Tesseract.PSM.SINGLE_BLOCK);
}

interface Reading {
  text: string;
  /** From 0 to 100. */
  confidence: number;
}

export async function readScans(bytes: Uint8Array, numbers: number[], language: Language): Promise<string[]> {
  const [pdf, worker] = await Promise.all([openPdf(bytes), start(language)]);
  const texts: string[] = [];
  for (const number of numbers)
    texts.push((await recognize(worker, await drawPage(pdf, number, PAGE_SIDE, 'Gray'))).text);
  return texts;
}

/** From the header alone, before any pixel is unpacked. */
function checkSize(bytes: Uint8Array): void {
  let size: ReturnType<typeof imageSize>;
  try {
    size = imageSize(bytes);
  } catch {
    throw new Error(NOT_A_PICTURE);
  }
  if (!FORMATS.includes(size.type ?? '')) throw new Error(NOT_A_PICTURE);
  if (size.width * size.height > MAX_PIXELS)
    throw new Error(
      `It has ${count(size.width)} × ${count(size.height)} pixels, and the limit is ${count(MAX_PIXELS)}.`,
    );
}

/** Tesseract has a decoder for every format, and gives its picture back as a PNG. */
async function greyOf(worker: Tesseract.Worker, bytes: Uint8Array): Promise<Grey> {
  await worker.setParameters({ tessedit_pageseg_mode: Tesseract.PSM.SINGLE_BLOCK });
  const result = await worker
    .recognize(Buffer.from(bytes), {}, { text: false, imageGrey: true })
    .catch(() => undefined);
  const png = result?.data.imageGrey?.split(',')[1];
  if (!png) throw new Error(NOT_A_PICTURE);
  const { width, height, data, depth } = decode(Buffer.from(png, 'base64'));
  if (depth === 8) return { width, height, data: new Uint8Array(data) };
  const bit = (at: number): number => {
    const x = at % width;
    return ((data[Math.floor(at / width) * Math.ceil(width / 8) + (x >> 3)] ?? 0) >> (7 - (x % 8))) & 1;
  };
  return { width, height, data: new Uint8Array(width * height).map((_, at) => 255 * bit(at)) };
}

export async function readImage(bytes: Uint8Array, language: Language): Promise<Reading> {
  checkSize(bytes);
  const worker = await start(language);
  const image = await greyOf(worker, bytes);
  const factor = Math.min(MAX_FACTOR, Math.floor(Math.sqrt(ENLARGED_PIXELS / image.data.length)));
  return recognize(worker, factor > 1 ? enlarged(image, factor) : image);
}
