import { QuiverError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { splitBom } from '../content.ts';
import type { HunkLine } from './operation.ts';

/** What may follow a hunk: a closing fence, or a line that a diff program puts between files. */
const TRAILER = /^(```|diff |Index: |Only in |\*\*\* End of File)/;

/**
 * The lines of one hunk, whatever its header counted. An empty line is context that lost its space. A trailer
 * and what follows it are dropped, unless a change would be lost with them.
 */
export function parseHunkLines(body: string[]): HunkLine[] {
  const stray = body.findIndex((line) => !/^([ +\-\\]|$)/.test(line));
  const [trailer, ...rest] = stray === -1 ? [] : body.slice(stray);
  if (trailer !== undefined && (!TRAILER.test(trailer) || rest.some((line) => /^[+-]/.test(line)))) {
    throw new QuiverError(
      `The patch line "${oneLine(trailer, 80)}" must start with a space (kept), - (removed) or + (added).`,
    );
  }
  const own = stray === -1 ? body : body.slice(0, stray);
  const lines: HunkLine[] = [];
  for (const line of own.slice(0, own.findLastIndex((line) => line !== '') + 1)) {
    const [mark, previous] = [line[0], lines.at(-1)];
    if (mark !== '\\')
      lines.push({ mark: mark === '+' || mark === '-' ? mark : ' ', text: splitBom(line.slice(1)).body });
    else if (previous) previous.noNewline = true;
  }
  return lines;
}

/** Splits `lines` before each one that starts a section. What comes before the first is dropped. */
export function sections(lines: string[], starts: (line: string, index: number) => boolean): string[][] {
  const found: string[][] = [];
  for (const [index, line] of lines.entries()) {
    if (starts(line, index)) found.push([]);
    found.at(-1)?.push(line);
  }
  return found;
}
