import { head } from '../../core/text.ts';
import { streamPinned } from '../../host/pinned.ts';
import { readRange } from './content.ts';
import { countNewlines, splitLines } from './lines.ts';
import type { Located } from './locate.ts';

/** Past this size, nobody should wait for a line count that they did not ask for. */
const MAX_COUNTED_BYTES = 100_000_000;

/** A place in a file. Both numbers start at 1; a column is a UTF-16 unit. */
export interface Position {
  line: number;
  column: number;
}

export interface Page {
  text: string;
  /** Where the rest begins, if there is any. */
  next?: Position;
}

/** A file to page through. `text` is what was extracted from a document, and stands for its bytes. */
export interface Readable extends Located {
  text?: string;
}

async function* textChunks({ path, text }: Readable, signal: AbortSignal): AsyncGenerator<string> {
  if (text !== undefined) return yield text;
  const decoder = new TextDecoder();
  for await (const bytes of streamPinned(path, signal)) yield decoder.decode(bytes, { stream: true });
  yield decoder.decode();
}

/** The text from `start` on. A column past the end of its line leads to the line's ending. */
async function* textFrom(file: Readable, start: Position, signal: AbortSignal): AsyncGenerator<string> {
  let lines = start.line - 1;
  let columns = start.column - 1;
  for await (const chunk of textChunks(file, signal)) {
    let at = 0;
    for (; lines > 0; lines--) {
      at = chunk.indexOf('\n', at) + 1;
      if (at === 0) break;
    }
    if (lines > 0) continue;
    const skipped = chunk.slice(at, at + columns);
    const ending = skipped.indexOf('\n');
    columns = ending === -1 ? columns - skipped.length : 0;
    yield chunk.slice(at + (ending === -1 ? skipped.length : ending));
  }
}

/** Whole lines from `start`, within both limits. Only a line that alone exceeds `maxChars` is cut. */
export async function readPage(
  file: Readable,
  start: Position,
  limits: { maxLines: number; maxChars: number },
  signal: AbortSignal,
): Promise<Page> {
  let read = '';
  for await (const chunk of textFrom(file, start, signal)) {
    read += chunk;
    if (read.length > limits.maxChars) break;
  }
  const lines = splitLines(head(read, limits.maxChars)).slice(0, limits.maxLines);
  const text = lines.join('');
  if (text.length === read.length) return { text };

  const whole = lines.filter((line) => line.endsWith('\n'));
  if (whole.length === 0) return { text, next: { line: start.line, column: start.column + text.length } };
  return { text: whole.join(''), next: { line: start.line + whole.length, column: 1 } };
}

/** The last lines of a file, read from its end. The first is cut only if it is also the last. */
export async function readTail(file: Readable, limits: { maxLines: number; maxChars: number }): Promise<string> {
  const extracted = file.text === undefined ? undefined : Buffer.from(file.text);
  const position = Math.max(0, (extracted?.length ?? file.stats.size) - limits.maxChars);
  const bytes = extracted?.subarray(position) ?? (await readRange(file.path, position, limits.maxChars));
  const firstCharacter = position === 0 ? 0 : bytes.findIndex((byte) => (byte & 0xc0) !== 0x80);
  const lines = splitLines(new TextDecoder().decode(bytes.subarray(firstCharacter)));
  if (position > 0 && lines.length > 1) lines.shift();
  return lines.slice(-limits.maxLines).join('');
}

/** Undefined for a file too large to count in passing. */
export async function countLines(file: Readable, signal: AbortSignal): Promise<number | undefined> {
  if (file.stats.size > MAX_COUNTED_BYTES) return undefined;
  let newlines = 0;
  let unfinished = false;
  for await (const chunk of textChunks(file, signal)) {
    newlines += countNewlines(chunk);
    if (chunk !== '') unfinished = !chunk.endsWith('\n');
  }
  return newlines + Number(unfinished);
}
