/** A writer for GGUF version 3, as far as the tests need it. */

const ALIGNMENT = 32;
const TYPE = { u8: 0, u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };

/** A bare number is an unsigned integer. */
export type GgufValue =
  string | boolean | number | { f32: number } | { strings: string[] } | { i32s: number[] } | Float32Array | Uint8Array;

export interface GgufTensor {
  name: string;
  /** Outermost dimension first. */
  shape: number[];
  type: 'F32' | 'BF16';
}

const bytesOf = (array: ArrayBufferView): Buffer => Buffer.from(array.buffer);
const u32 = (value: number): Buffer => bytesOf(Uint32Array.of(value));
const u64 = (value: number): Buffer => bytesOf(BigUint64Array.of(BigInt(value)));
const text = (value: string): Buffer => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const aligned = (size: number): number => Math.ceil(size / ALIGNMENT) * ALIGNMENT;

function encode(value: GgufValue): Buffer[] {
  if (typeof value === 'string') return [u32(TYPE.string), text(value)];
  if (typeof value === 'boolean') return [u32(TYPE.bool), Buffer.of(Number(value))];
  if (typeof value === 'number') return [u32(TYPE.u32), u32(value)];
  if (value instanceof Uint8Array) return [u32(TYPE.array), u32(TYPE.u8), u64(value.length), Buffer.from(value)];
  if (value instanceof Float32Array) return [u32(TYPE.array), u32(TYPE.f32), u64(value.length), bytesOf(value)];
  if ('f32' in value) return [u32(TYPE.f32), bytesOf(Float32Array.of(value.f32))];
  if ('i32s' in value) {
    return [u32(TYPE.array), u32(TYPE.i32), u64(value.i32s.length), bytesOf(Int32Array.from(value.i32s))];
  }
  return [u32(TYPE.array), u32(TYPE.string), u64(value.strings.length), ...value.strings.map(text)];
}

export function padded(data: Buffer): Buffer {
  return Buffer.concat([data], aligned(data.length));
}

/** The start of a file. The data of each tensor follows it, in order and `padded`. */
export function ggufHeader(metadata: Record<string, GgufValue>, tensors: GgufTensor[]): Buffer {
  const entries = Object.entries(metadata);
  let offset = 0;
  const table = tensors.flatMap(({ name, shape, type }) => {
    const start = offset;
    offset += aligned(shape.reduce((size, length) => size * length, type === 'F32' ? 4 : 2));
    return [text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type === 'F32' ? 0 : 30), u64(start)];
  });
  const fields = entries.flatMap(([key, value]) => [text(key), ...encode(value)]);
  return padded(
    Buffer.concat([Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(entries.length), ...fields, ...table]),
  );
}

/** A well-formed file with one tensor of zeros. It passes inspection, but no engine can run it. */
export function stubGguf(metadata: Record<string, GgufValue> = {}): Buffer {
  const header = ggufHeader({ 'general.architecture': 'llama', ...metadata }, [
    { name: 'token_embd.weight', shape: [32, 32], type: 'F32' },
  ]);
  return Buffer.concat([header, Buffer.alloc(32 * 32 * 4)]);
}
