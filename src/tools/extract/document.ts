import * as z from 'zod';
import { extract } from './extractor.ts';
import { isPdf, pdfText, readPdf } from './pdf.ts';

const OFFICE_NAME = /\.(doc[xm]|dotx|xls[xm]|xltx)$/i;
/** A zip, or the older container that holds an Office file with a password. */
const OFFICE_STARTS = ['504b0304', 'd0cf11e0'];

/** Whether `documentText` reads this file. Its first 1,024 bytes are enough. */
export function isDocument(name: string, start: Uint8Array): boolean {
  if (isPdf(start)) return true;
  return OFFICE_NAME.test(name) && OFFICE_STARTS.includes(Buffer.from(start.subarray(0, 4)).toString('hex'));
}

/**
 * The text of a PDF, DOCX or XLSX file as Markdown, or undefined for a file of another kind.
 * Throws a `QuiverError` for one that is damaged, locked or too large.
 */
export async function documentText(name: string, bytes: Uint8Array, signal: AbortSignal): Promise<string | undefined> {
  if (!isDocument(name, bytes)) return undefined;
  if (isPdf(bytes)) return pdfText(await readPdf(name, bytes, signal));
  return extract({ name, bytes }, { kind: 'office' }, z.string(), signal);
}
