import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import { NetworkError } from '../http.ts';

export const ENCODINGS = 'gzip, br';

/** Flushing at the end lets an empty body through, as that of a HEAD request is. */
const DECODERS = new Map<string, () => Transform>([
  ['gzip', () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })],
  ['br', () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

/** The whole body, decompressed. It is never cut short: one over `maxBytes` is refused. */
export async function bodyOf(response: IncomingMessage, maxBytes: number, method = 'GET'): Promise<Buffer> {
  const tooLarge = (): Error => new NetworkError(`the answer is larger than ${maxBytes.toLocaleString('en')} bytes`);
  if (method !== 'HEAD' && Number(response.headers['content-length']) > maxBytes) {
    response.destroy();
    throw tooLarge();
  }
  const decoder = DECODERS.get(response.headers['content-encoding']?.toLowerCase() ?? '');
  // A failure reaches the loop below through the decoder.
  const stream: Readable = decoder ? pipeline(response, decoder(), () => {}) : response;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
