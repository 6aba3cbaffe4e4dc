/** Reads the start of a GGUF file, so that a bad file is explained before any native code sees it. */

/** Bytes per value, by GGUF type number. Strings and arrays have no fixed width. */
const WIDTHS = [1, 1, 2, 2, 4, 4, 4, 1, undefined, undefined, 8, 8, 8];
const TYPE = { u32: 4, string: 8, array: 9 };
const DEFAULT_ALIGNMENT = 32;

export interface GgufHeader {
  /** Values that are strings or 32-bit unsigned integers. */
  metadata: Map<string, string | number>;
  /** Where the last tensor starts. A file that is no longer than this is cut short. */
  lastTensorAt: number;
}

interface Cursor {
  bytes: Buffer;
  at: number;
}

class OutOfBytes extends Error {}

/** Moves on by `length`, and returns where it was. */
function advance(cursor: Cursor, length: number): number {
  if (cursor.at + length > cursor.bytes.length) throw new OutOfBytes();
  cursor.at += length;
  return cursor.at - length;
}

const u32 = (cursor: Cursor): number => cursor.bytes.readUInt32LE(advance(cursor, 4));
const u64 = (cursor: Cursor): number => u32(cursor) + u32(cursor) * 2 ** 32;
const text = (cursor: Cursor): string => cursor.bytes.toString('utf8', advance(cursor, u64(cursor)), cursor.at);

function skip(cursor: Cursor, type: number, count: number): void {
  const width = WIDTHS[type];
  if (width) advance(cursor, width * count);
  else if (type === TYPE.string) for (let index = 0; index < count; index++) advance(cursor, u64(cursor));
  else throw new Error(`unknown type ${type}`);
}

function readHeader(cursor: Cursor): GgufHeader {
  const [tensors, entries] = [u64(cursor), u64(cursor)];
  const metadata = new Map<string, string | number>();
  for (let index = 0; index < entries; index++) {
    const [key, type] = [text(cursor), u32(cursor)];
    if (type === TYPE.string) metadata.set(key, text(cursor));
    else if (type === TYPE.u32) metadata.set(key, u32(cursor));
    else if (type === TYPE.array) skip(cursor, u32(cursor), u64(cursor));
    else skip(cursor, type, 1);
  }
  let lastOffset = 0;
  for (let index = 0; index < tensors; index++) {
    advance(cursor, u64(cursor)); // name
    advance(cursor, u32(cursor) * 8 + 4); // dimensions and type
    lastOffset = Math.max(lastOffset, u64(cursor));
  }
  const alignment = Number(metadata.get('general.alignment')) || DEFAULT_ALIGNMENT;
  return { metadata, lastTensorAt: tensors > 0 ? Math.ceil(cursor.at / alignment) * alignment + lastOffset : 0 };
}

/** `short`: the header goes on past the end of `bytes`. `invalid`: this is not GGUF of version 2 or 3. */
export function parseGgufHeader(bytes: Buffer): GgufHeader | 'short' | 'invalid' {
  if (bytes.toString('latin1', 0, 4) !== 'GGUF') return 'invalid';
  const cursor = { bytes, at: 4 };
  try {
    return [2, 3].includes(u32(cursor)) ? readHeader(cursor) : 'invalid';
  } catch (error) {
    return error instanceof OutOfBytes ? 'short' : 'invalid';
  }
}
