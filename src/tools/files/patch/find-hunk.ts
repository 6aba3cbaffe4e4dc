import { QuiverError } from '../../../core/errors.ts';
import { nearestText } from '../nearest-text.ts';
import type { Hunk } from './operation.ts';

const MAX_LISTED = 5;

/** The lines of a file without their endings, and where each text occurs. Trailing spaces do not count. */
export interface IndexedLines {
  lines: string[];
  places: Map<string, number[]>;
}

export function indexLines(lines: string[]): IndexedLines {
  const places = new Map<string, number[]>();
  for (const [index, line] of lines.entries()) {
    const known = places.get(line.trimEnd());
    if (known) known.push(index);
    else places.set(line.trimEnd(), [index]);
  }
  return { lines, places };
}

/** The index of the line where `hunk` begins. `previousEnd` is where the hunk before it ended. */
export function findHunk(file: IndexedLines, hunk: Hunk, previousEnd: number, label: string): number {
  const wanted = hunk.lines.filter(({ mark }) => mark !== '+').map(({ text }) => text);
  const anchor = findAnchor(file.lines, hunk.anchors, previousEnd, label);
  if (wanted.length === 0) return insertionPoint(file.lines.length, hunk, anchor, label);
  if (hunk.line !== undefined && wanted.every((text, index) => file.lines[(hunk.line ?? 0) - 1 + index] === text)) {
    return hunk.line - 1;
  }

  const last = file.lines.length - wanted.length;
  const matching = matchingStarts(file, wanted).filter(
    (start) => start >= (anchor ?? 0) && (!hunk.atEnd || start === last),
  );
  const exact = preferring(matching, (start) => wanted.every((text, index) => file.lines[start + index] === text));
  const [first, ...others] = preferring(exact, (start) => start >= previousEnd);
  if (first === undefined)
    throw new QuiverError(`${label} does not match the file. ${nearestText(file.lines, wanted)}`);
  if (others.length === 0 || anchor !== undefined) return first;
  const listed = [first, ...others].slice(0, MAX_LISTED).map((start) => start + 1);
  throw new QuiverError(`${label} matches at lines ${listed.join(', ')}. Add unchanged lines around the change.`);
}

function preferring(starts: number[], isBetter: (start: number) => boolean): number[] {
  const better = starts.filter(isBetter);
  return better.length > 0 ? better : starts;
}

/** Tries only the places of the rarest wanted line. */
function matchingStarts({ lines, places }: IndexedLines, wanted: string[]): number[] {
  const texts = wanted.map((text) => text.trimEnd());
  const rarest = texts
    .map((text, offset) => ({ offset, found: places.get(text) ?? [] }))
    .reduce((a, b) => (b.found.length < a.found.length ? b : a));
  return rarest.found
    .map((place) => place - rarest.offset)
    .filter((start) => texts.every((text, index) => lines[start + index]?.trimEnd() === text));
}

/** The line of the last anchor. Whole lines win over parts of lines, and lines from `from` on over earlier ones. */
function findAnchor(lines: string[], anchors: string[], from: number, label: string): number | undefined {
  let found: number | undefined;
  for (const anchor of anchors) {
    const after = found ?? -1;
    const holding = lines.flatMap((line, index) => (index > after && line.includes(anchor) ? index : []));
    const whole = preferring(holding, (index) => lines[index]?.trim() === anchor);
    [found] = preferring(whole, (index) => index >= from);
    if (found === undefined) {
      throw new QuiverError(
        `${label} starts at "@@ ${anchor}", which is not in the file. ${nearestText(lines, [anchor])}`,
      );
    }
  }
  return found;
}

/** Where a hunk goes that has no old lines to match. */
function insertionPoint(length: number, hunk: Hunk, anchor: number | undefined, label: string): number {
  if (hunk.atEnd) return length;
  if (anchor !== undefined) return anchor + 1;
  if ((hunk.line ?? 0) <= length) return hunk.line ?? length;
  throw new QuiverError(`${label} starts past the end of the file. Add unchanged lines around the change.`);
}
