import {
  type Block,
  bottomOf,
  LINE_STEP,
  overlap,
  ROW_STEP,
  type Run,
  rowsOf,
  type Span,
  textOf,
  topOf,
} from './layout-rows.ts';
import { tableOf } from './layout-table.ts';

type Row = Block[];

const MAX_CELL_LINES = 10;

const sizeOf = (row: Row): number => row[0]?.lines[0]?.size ?? 1;
const isOneLine = (row: Row): boolean => row.every(({ lines }) => lines.length === 1);
const gapsOf = (row: Row): Span[] => row.slice(1).map((cell, at) => ({ left: row[at]?.right ?? 0, right: cell.left }));

function isWithin(steps: number, row: Row, before: Row): boolean {
  const step = (topOf(row) - bottomOf(before)) / Math.min(sizeOf(row), sizeOf(before));
  return step > 0 && step <= steps;
}

/** A line of justified text: single words, with the same small gap between them all. */
function isStretched(row: Row): boolean {
  const words = row.map(({ lines }) => lines[0]?.text ?? '');
  const widths = gapsOf(row).map(({ left, right }) => (right - left) / sizeOf(row));
  const isEven = widths.length > 1 && widths.every((width) => width < 2.5 && Math.abs(width - (widths[0] ?? 0)) < 0.1);
  return isEven && words.filter((word) => /^\p{Ll}\S*$/u.test(word)).length > words.length / 2;
}

const hasCells = (row: Row): boolean =>
  row.length > 1 && row.every(({ lines }) => lines.length <= MAX_CELL_LINES) && !isStretched(row);

function continuesTable(table: Row[], row: Row, next: Row): boolean {
  const last = table.at(-1) ?? [];
  if (!hasCells(table[0] ?? []) || !isWithin(ROW_STEP, row, last)) return false;
  if (hasCells(row))
    return table.length > 1 || gapsOf(row).some((gap) => gapsOf(last).some((it) => overlap(it, gap) > 0));
  // A lone cell between two rows, such as the name of a section, does not end the table.
  const fits = (row.at(-1)?.right ?? 0) < (next[1]?.left ?? 0);
  return (
    isOneLine(row) &&
    fits &&
    hasCells(next) &&
    isWithin(ROW_STEP, next, row) &&
    (table.length > 1 || last.length === next.length)
  );
}

function proseOf(row: Row): string {
  return row.map((block) => textOf(block, '\n')).join(isOneLine(row) || isStretched(row) ? ' ' : '\n\n');
}

/** The pieces of a page as paragraphs and Markdown tables. A table is two or more rows with gaps between their cells. */
export function layOut(pieces: Run[]): string {
  const rows = rowsOf(pieces);
  const groups: Row[][] = [];
  for (const [index, row] of rows.entries()) {
    const group = groups.at(-1);
    if (group && continuesTable(group, row, rows[index + 1] ?? [])) group.push(row);
    else groups.push([row]);
  }
  const texts = groups.map((group, index) => {
    if (group.length > 1) return `\n\n${tableOf(group)}`;
    const [row = []] = group;
    const [before, isTable] = groups[index - 1] ?? [];
    return `${before && !isTable && isWithin(LINE_STEP, row, before) ? '\n' : '\n\n'}${proseOf(row)}`;
  });
  // A word that is broken over two lines is joined. Its hyphen stays, as it may belong to it.
  return texts
    .join('')
    .replace(/(\p{L}-)\n(\p{Ll}\S*)[ \n]?/gu, '$1$2\n')
    .trim();
}
