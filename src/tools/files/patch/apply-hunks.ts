import { QuiverError } from '../../../core/errors.ts';
import { splitBom } from '../content.ts';
import { splitLines, withoutEnding } from '../lines.ts';
import { findHunk, indexLines } from './find-hunk.ts';
import type { Hunk } from './operation.ts';

/** What hunks do to a file, by the index of its old lines. */
interface LineEdits {
  removed: Set<number>;
  /** The lines that go before each index. */
  added: Map<number, string[]>;
}

/** `original` with the hunks applied. Lines that they keep stay byte for byte. `name` is for errors. */
export function applyHunks(name: string, original: string, hunks: Hunk[]): string {
  const { bom, body } = splitBom(original);
  const lines = splitLines(body);
  const { removed, added } = placeHunks(name, lines, hunks);
  const endingNear = (index: number): string => {
    const neighbour = [index - 1, index, index - 2].map((at) => lines[at]).find((line) => line?.endsWith('\n'));
    return neighbour?.endsWith('\r\n') ? '\r\n' : '\n';
  };

  const pieces: string[] = [];
  for (let index = 0; index <= lines.length; index++) {
    for (const text of added.get(index) ?? []) pieces.push(text, endingNear(index));
    const line = lines[index];
    if (line === undefined || removed.has(index)) continue;
    const text = withoutEnding(line);
    pieces.push(text, line.slice(text.length) || endingNear(index));
  }
  if (!endsInNewline(body, hunks)) pieces.pop();
  return bom + pieces.join('');
}

/** As the file did, unless the patch says otherwise. */
function endsInNewline(body: string, hunks: Hunk[]): boolean {
  const unended = hunks.flatMap(({ lines }) => lines.filter(({ noNewline }) => noNewline));
  if (unended.length > 0) return unended.every(({ mark }) => mark === '-');
  return body === '' || body.endsWith('\n');
}

/** Every hunk is matched against the old file, so they may come in any order and share context. */
function placeHunks(name: string, lines: string[], hunks: Hunk[]): LineEdits {
  const file = indexLines(lines.map(withoutEnding));
  const edits: LineEdits = { removed: new Set(), added: new Map() };
  let at = 0;
  for (const [index, hunk] of hunks.entries()) {
    const label = `Hunk ${index + 1} of ${name}`;
    const overlap = (): QuiverError => new QuiverError(`${label} overlaps an earlier hunk. Join them into one.`);
    const own = new Map<number, string[]>();
    at = findHunk(file, hunk, at, label);
    for (const { mark, text } of hunk.lines) {
      if (mark === '+') {
        if (edits.added.has(at)) throw overlap();
        const texts = own.get(at) ?? [];
        texts.push(text);
        own.set(at, texts);
        continue;
      }
      if (mark === '-' && edits.removed.has(at)) throw overlap();
      if (mark === '-') edits.removed.add(at);
      at++;
    }
    for (const [place, texts] of own) edits.added.set(place, texts);
  }
  return edits;
}

/** The content of a file that hunks create. */
export function addedText(hunks: Hunk[]): string {
  const lines = hunks.flatMap((hunk) => hunk.lines).filter(({ mark }) => mark !== '-');
  return lines.map(({ text, noNewline }) => (noNewline ? text : `${text}\n`)).join('');
}
