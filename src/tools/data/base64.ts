import * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { defineTool, type ToolContext } from '../../core/tool.ts';
import { FILE_MARKS, reading } from '../files/access.ts';
import { isText, readWhole, requireSize } from '../files/content.ts';
import { locateFile } from '../files/locate.ts';

const MAX_BYTES = 5_000_000;
const SHOWN_BYTES = 256;

async function source(text: string | undefined, path: string | undefined, context: ToolContext): Promise<Buffer> {
  if (path && !text) return readWhole(await locateFile(path, context), context.signal, MAX_BYTES);
  if (path || text === undefined) throw new QuiverError('Give either text or path.');
  requireSize('The text', Buffer.byteLength(text), MAX_BYTES);
  return Buffer.from(text);
}

/** `Buffer.from` skips what it does not understand, so the input is checked first. */
function decode(encoded: string): Buffer {
  const digits = encoded
    .replace(/\s+/g, '')
    .replace(/^data:[^,]*;base64,/, '')
    .replace(/={1,2}$/, '');
  const stray = /[^\w+/-]/u.exec(digits)?.[0];
  if (stray) throw new QuiverError(`That is not Base64: it holds "${stray}". Give the encoded part alone.`);
  if (digits.length % 4 === 1) throw new QuiverError('That is not complete Base64: a character is missing or extra.');
  return Buffer.from(digits, 'base64');
}

export const base64 = defineTool({
  name: 'base64',
  description: 'Encode or decode Base64, from text or a file.',
  input: z.object({ action: z.enum(['encode', 'decode']), text: z.string().optional(), path: z.string().optional() }),
  marks: FILE_MARKS,
  effects: ({ path }, context) => reading(path ? [path] : [], context),
  async run({ action, text, path }, context) {
    const input = await source(text, path, context);
    if (action === 'encode') return { text: input.toString('base64') || '[empty]', data: { bytes: input.length } };
    const bytes = decode(input.toString());
    const data = { bytes: bytes.length, binary: !isText(bytes) };
    if (!data.binary) return { text: bytes.toString() || '[empty]', data };
    const hex = bytes.toString('hex', 0, SHOWN_BYTES) + (bytes.length > SHOWN_BYTES ? '…' : '');
    return { text: `${plural(bytes.length, 'byte')} of binary data. In hex: ${hex}`, data };
  },
});
