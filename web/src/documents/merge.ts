import { ChangeSet } from '@codemirror/state';
import { type ChangeObject, diffArrays, diffLines } from 'diff';

/** Replaces a span of the text that it was worked out from. */
export interface Edit {
  from: number;
  to: number;
  insert: string;
}

/** Past this, a coarser difference has to do. */
const EFFORT_MS = 300;
/** A word, or any other one character. Chinese and Japanese have no spaces, so each of their characters counts alone. */
const TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+|./gsu;

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const tokensOf = (text: string): string[] => text.match(TOKEN) ?? [];

function editsOf(changes: ChangeObject<string[]>[], start: number): Edit[] {
  const edits: Edit[] = [];
  let at = start;
  let open: Edit | undefined;
  for (const { value, added, removed } of changes) {
    const text = value.join('');
    if (!added && !removed) open = undefined;
    else if (!open) {
      open = { from: at, to: at, insert: '' };
      edits.push(open);
    }
    if (!added) at += text.length;
    if (open) Object.assign(open, { to: at, insert: open.insert + (added ? text : '') });
  }
  return edits;
}

/** `edit` of `base`, as the smaller edits that it comes to when both sides are cut up by `split`. */
function refine(base: string, edit: Edit, split: (text: string) => string[], deadline: number): Edit[] {
  const timeout = deadline - Date.now();
  if (timeout <= 0 || edit.from === edit.to || !edit.insert) return [edit];
  const changes = diffArrays(split(base.slice(edit.from, edit.to)), split(edit.insert), { timeout });
  return changes ? editsOf(changes, edit.from) : [edit];
}

/** Lines that were each replaced by one line are separate edits. */
function lineByLine(base: string, edit: Edit): Edit[] {
  const [before, after] = [linesOf(base.slice(edit.from, edit.to)), linesOf(edit.insert)];
  if (before.length !== after.length) return [edit];
  let to = edit.from;
  return before.map((line, index) => {
    to += line.length;
    return { from: to - line.length, to, insert: after[index] ?? '' };
  });
}

/** How `other` differs from `base`, word by word, in a group for each changed passage. */
export function passagesBetween(base: string, other: string): Edit[][] {
  if (base === other) return [];
  const deadline = Date.now() + EFFORT_MS;
  return refine(base, { from: 0, to: base.length, insert: other }, linesOf, deadline)
    .flatMap((edit) => lineByLine(base, edit))
    .map((edit) => refine(base, edit, tokensOf, deadline));
}

/** New lines at the end of a line go after whatever was typed there. */
const follows = ({ from, to, insert }: Edit): boolean => from === to && insert.startsWith('\n');

function collide(base: string, theirs: Edit, mine: Edit): boolean {
  if (mine.to < theirs.from || mine.from > theirs.to) return false;
  if (mine.to === theirs.from && follows(theirs)) return false;
  const startsLine = (at: number): boolean => at === 0 || base[at - 1] === '\n';
  const endsLine = startsLine(theirs.to) && (theirs.insert ? theirs.insert.endsWith('\n') : startsLine(theirs.from));
  return !(mine.from === theirs.to && endsLine);
}

/**
 * A three-way merge, as the edits to make to `mine`. A passage of `theirs` that touches something typed is left out
 * whole, since half of a rewritten sentence would be nobody's text.
 */
export function merge(base: string, mine: string, theirs: string): { edits: Edit[]; overlapped: boolean } {
  if (theirs === base || theirs === mine) return { edits: [], overlapped: false };
  const typed = passagesBetween(base, mine).flat();
  const isTyped = (edit: Edit): boolean =>
    typed.some(({ from, to, insert }) => from === edit.from && to === edit.to && insert === edit.insert);
  const passages = passagesBetween(base, theirs).map((edits) => edits.filter((edit) => !isTyped(edit)));
  const kept = passages.filter((edits) => !edits.some((edit) => typed.some((it) => collide(base, edit, it))));
  const moved = ChangeSet.of(typed, base.length, '\n');
  const edits = kept.flat().map((edit) => {
    const from = moved.mapPos(edit.from, follows(edit) ? 1 : -1);
    return { from, to: from + edit.to - edit.from, insert: edit.insert };
  });
  return { edits, overlapped: kept.length < passages.length };
}

/** A text as the editor holds it. */
export const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/** The editor's text as it is stored: each line ends as it did in `original`, and a new one like those around it. */
export function withEndingsOf(original: string, edited: string): string {
  if (!original.includes('\r\n')) return edited;
  const changes = /(?<!\r)\n/.test(original) && diffLines(withLf(original), edited, { timeout: EFFORT_MS });
  if (!changes) return edited.replaceAll('\n', '\r\n');
  const lines = linesOf(original);
  let [passed, model] = [0, 0];
  const pieces = changes.map(({ value, count, added, removed }) => {
    if (added) return lines[model]?.endsWith('\r\n') ? value.replaceAll('\n', '\r\n') : value;
    passed += count;
    model = passed - 1;
    return removed ? '' : lines.slice(passed - count, passed).join('');
  });
  return pieces.join('');
}
