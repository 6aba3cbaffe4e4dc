import Tesseract from 'tesseract.js';
import { openPicture } from '../../../core/fit-picture.ts';
import type { Language } from '../language.ts';
import { asPgm, type Grey, greyOf, hasLightInk, onLightGround, withoutGrounds } from './grey.ts';
import { drawPage, openPdf } from './pdf-picture.ts';

/** About 240 dots an inch on A4. */
const PAGE_SIDE = 2800;
/** Text on a screen is too small for OCR, so a picture is enlarged as far as this allows. */
const ENLARGED_PIXELS = 9_000_000;
const MAX_FACTOR = 3;
/** A larger photo is scaled down. */
const MAX_PIXELS = 25_000_000;
/** Tesseract holds a coordinate in 16 bits. */
const MAX_SIDE = 32_000;

interface Reading {
  text: string;
  /** From 0 to 100. */
  confidence: number;
}

function damaged(): never {
  throw new Error('It is a damaged picture.');
}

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
  const read = async (mode: Tesseract.PSM): Promise<Reading> => {
    await worker.setParameters({ tessedit_pageseg_mode: mode, user_defined_dpi: '240' });
    const { text, confidence } = (await worker.recognize(asPgm(image))).data;
    return { text: text.replace(/\n{3,}/g, '\n\n').trim(), confidence };
  };
  const page = await read(Tesseract.PSM.AUTO);
  // The search for columns finds nothing in a picture of a word or two.
  return page.text ? page : read(Tesseract.PSM.SINGLE_BLOCK);
}

const worth = ({ text, confidence }: Reading): number => text.length * confidence ** 2;

export async function readScans(bytes: Uint8Array, numbers: number[], language: Language): Promise<string[]> {
  const [pdf, worker] = await Promise.all([openPdf(bytes), start(language)]);
  const texts: string[] = [];
  for (const number of numbers) {
    const { width, height, data } = await drawPage(pdf, number, PAGE_SIDE, 'Gray');
    texts.push((await recognize(worker, onLightGround({ width, height, data }))).text);
  }
  return texts;
}

export async function readImage(bytes: Uint8Array, language: Language): Promise<Reading & { frames: number }> {
  const { image, width, height } = await openPicture('It', bytes);
  const { hasAlpha, pages: frames = 1 } = await image.metadata();
  // Light letters on a clear ground would vanish on white.
  const isLight = hasAlpha && (await hasLightInk(image).catch(damaged));
  const wanted = Math.min(MAX_FACTOR, Math.max(1, Math.sqrt(ENLARGED_PIXELS / (width * height))));
  const factor = Math.min(wanted, Math.sqrt(MAX_PIXELS / (width * height)), MAX_SIDE / Math.max(width, height));
  image.flatten({ background: isLight ? 'black' : 'white' }).resize(Math.max(1, Math.round(width * factor)));
  const [grey, worker] = await Promise.all([greyOf(image).catch(damaged), start(language)]);
  const plain = await recognize(worker, onLightGround(grey));
  const levelled = await withoutGrounds(grey, factor);
  const other = levelled && (await recognize(worker, levelled));
  return { ...(other && worth(other) > worth(plain) ? other : plain), frames };
}
