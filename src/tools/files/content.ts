import { isUtf8 } from 'node:buffer';
import { QuiverError } from '../../core/errors.ts';
import { byteSize } from '../../core/text.ts';
import { openPinned, readPinned } from '../../host/pinned.ts';
import type { Located } from './locate.ts';

/** The largest file that is held in memory whole, to be changed or compared. */
const MAX_FILE_BYTES = 50_000_000;
const BOM = '\uFEFF';

/** As in git, a file is binary when its first 8,000 bytes hold a NUL. */
const SNIFFED_BYTES = 8000;

function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, SNIFFED_BYTES).includes(0) || bytes.toString('latin1', 0, 5) === '%PDF-';
}

export function isText(bytes: Buffer): boolean {
  return !isBinary(bytes) && isUtf8(bytes);
}

export function requireSize(name: string, size: number, limit = MAX_FILE_BYTES): void {
  if (size <= limit) return;
  throw new QuiverError(`${name} is too large for this tool: ${byteSize(size)}, and the limit is ${byteSize(limit)}.`);
}

export async function readRange(path: string, position: number, length: number): Promise<Buffer> {
  const file = await openPinned(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

export async function isBinaryFile(file: Located): Promise<boolean> {
  return isBinary(await readRange(file.path, 0, SNIFFED_BYTES));
}

export async function requireTextFile(file: Located): Promise<void> {
  if (!(await isBinaryFile(file))) return;
  throw new QuiverError(
    `${file.name} is a binary or UTF-16 file (${byteSize(file.stats.size)}). Only UTF-8 text can be read. read_file also reads PDF, DOCX and XLSX; for a picture, use extract_text or inspect_media.`,
  );
}

export function readWhole(file: Located, signal: AbortSignal, limit = MAX_FILE_BYTES): Promise<Buffer> {
  requireSize(file.name, file.stats.size, limit);
  return readPinned(file.path, signal);
}

/** Text that encodes back to exactly `bytes`, a BOM included. */
export function exactText(name: string, bytes: Buffer): string {
  if (isText(bytes)) return bytes.toString();
  throw new QuiverError(`${name} is not UTF-8 text, so it was left alone. If it is text, convert it to UTF-8 first.`);
}

export function splitBom(text: string): { bom: string; body: string } {
  return text.startsWith(BOM) ? { bom: BOM, body: text.slice(1) } : { bom: '', body: text };
}
