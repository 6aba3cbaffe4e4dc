import { readdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { QuiverError } from '../../core/errors.ts';

/** Where Debian, Fedora, Arch and Homebrew put Tesseract's languages. */
const SYSTEM_FOLDERS = [
  '/usr/share/tesseract-ocr/5/tessdata',
  '/usr/share/tesseract-ocr/4.00/tessdata',
  '/usr/share/tesseract/tessdata',
  '/usr/share/tessdata',
  '/usr/local/share/tessdata',
  '/opt/homebrew/share/tessdata',
];

export interface Language {
  codes: string[];
  folder: string;
  gzip: boolean;
}

/** The data for Tesseract's codes, such as `deu` or `deu+eng`. English comes with Quiver; nothing is downloaded. */
export async function findLanguage(wanted: string | undefined): Promise<Language> {
  const codes = (wanted || 'eng').toLowerCase().split('+');
  if (codes.every((code) => ['eng', 'en', 'english'].includes(code))) {
    const bundled = dirname(createRequire(import.meta.url).resolve('@tesseract.js-data/eng'));
    return { codes: ['eng'], folder: join(bundled, '4.0.0_best_int'), gzip: true };
  }
  const installed = new Set(['eng']);
  for (const folder of [process.env.TESSDATA_PREFIX || [], SYSTEM_FOLDERS].flat()) {
    const names = await readdir(folder).catch((): string[] => []);
    const here = names.flatMap((name) => /^(?!osd\.)(\w+)\.traineddata$/.exec(name)?.[1] ?? []);
    if (codes.every((code) => here.includes(code))) return { codes, folder: resolve(folder), gzip: false };
    for (const code of here) installed.add(code);
  }
  throw new QuiverError(
    `OCR has no language "${wanted}". Installed: ${[...installed].join(', ')}. Use one of these codes, or tell the user to install Tesseract's data for it (for German: apt install tesseract-ocr-deu, or brew install tesseract-lang).`,
  );
}
