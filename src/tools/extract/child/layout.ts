import { markdownTable } from './table.ts';

/** Text on one baseline. `y` grows down the page. */
export interface Run {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
}

/** Lines that stand one below the other: a paragraph, or a table's cell. */
interface Block extends Span {
  lines: Run[];
}

interface Span {
  left: number;
  right: number;
}

// Distances are in multiples of the font's size.
const WORD_GAP = 0.12;
const CELL_GAP = 0.75;
const LINE_STEP = 1.6;
const ROW_STEP = 4;
const MAX_CELL_LINES = 10;
const LIST_MARK = /^([•◦▪‣●○■\uE000-\uF8FF]|\(?\w{1,2}\)|\d{1,2}\.|\[\d+\]|[$€£])$/;

const overlap = (a: Span, b: Span): number => Math.min(a.right, b.right) - Math.max(a.left, b.left);
const topOf = (row: Block[]): number => Math.min(...row.map(({ lines }) => lines[0]?.y ?? 0));
const bottomOf = (row: Block[]): number => Math.max(...row.map(({ lines }) => lines.at(-1)?.y ?? 0));

function blockOf(lines: Run[]): Block {
  return { lines, left: Math.min(...lines.map((it) => it.left)), right: Math.max(...lines.map((it) => it.right)) };
}

function joinWords(pieces: Run[]): Run[] {
  const runs: Run[] = [];
  for (const piece of pieces) {
    const last = runs.at(-1);
    const size = Math.max(piece.size, last?.size ?? 0);
    const gap = last ? -overlap(last, piece) / size : 0;
    if (!last || Math.abs(piece.y - last.y) > size / 2 || (gap > CELL_GAP && !LIST_MARK.test(last.text))) {
      runs.push({ ...piece });
      continue;
    }
    // A raised digit must not become part of the number before it.
    const isRaised = last.y - piece.y > size / 5 && /\d$/.test(last.text) && /^[-−\d]/.test(piece.text);
    last.text += `${gap > WORD_GAP ? ' ' : isRaised ? '^' : ''}${piece.text}`;
    if (piece.size > last.size) last.y = piece.y;
    Object.assign(last, { size, left: Math.min(last.left, piece.left), right: Math.max(last.right, piece.right) });
  }
  return runs;
}

/** Follows the order in which the page was drawn, which keeps the columns of an article apart. */
function rowsOf(runs: Run[]): Block[][] {
  const rows: Block[][] = [];
  for (const run of runs) {
    const row = rows.at(-1) ?? [];
    const block = row.at(-1);
    const last = block?.lines.at(-1);
    if (!block || !last) {
      rows.push([blockOf([run])]);
      continue;
    }
    const step = (run.y - last.y) / Math.min(run.size, last.size);
    const isLevel = run.y > topOf(row) - ROW_STEP * run.size && run.y < bottomOf(row) + run.size;
    if (run.left > last.right && isLevel) {
      // What stands above the first cell, such as a caption, is no part of the row. Cells may be centred on it.
      const top = Math.min(last.y, run.y, 2 * run.y - last.y) - run.size / 2;
      const above = row.length === 1 ? block.lines.filter(({ y }) => y < top) : [];
      if (above.length === 0) row.push(blockOf([run]));
      else rows.splice(-1, 1, [blockOf(above)], [blockOf(block.lines.slice(above.length)), blockOf([run])]);
    } else if (step > 0 && step <= LINE_STEP && overlap(block, run) > 0 && run.left > (row.at(-2)?.right ?? -Infinity))
      row[row.length - 1] = blockOf([...block.lines, run]);
    else rows.push([blockOf([run])]);
  }
  return rows;
}

/** The fullest rows come first, so that a cell that spans columns does not join them. */
function columnsOf(rows: Block[][]): Span[] {
  const columns: Span[] = [];
  for (const row of rows.toSorted((a, b) => b.length - a.length)) {
    for (const cell of row) {
      const [column, other] = columns.filter((it) => overlap(it, cell) > 0);
      if (!column) columns.push({ left: cell.left, right: cell.right });
      else if (!other)
        Object.assign(column, { left: Math.min(column.left, cell.left), right: Math.max(column.right, cell.right) });
    }
  }
  return columns.sort((a, b) => a.left - b.left);
}

const textOf = ({ lines }: Block, between: string): string => lines.map(({ text }) => text).join(between);

function tableOf(rows: Block[][]): string {
  const columns = columnsOf(rows);
  const grid = rows.map((row) => {
    const cells = columns.map(() => '');
    for (const cell of row) {
      const index = Math.max(
        0,
        columns.findIndex((column) => overlap(column, cell) > 0),
      );
      cells[index] = `${cells[index]} ${textOf(cell, ' ')}`.trim();
    }
    return cells;
  });
  // A heading may be aligned otherwise than its values, and so stand beside them.
  const [header = [], ...body] = grid;
  for (let index = header.length - 1; index >= 0; index--) {
    if (body.some((cells) => cells[index])) continue;
    const bare = [index + 1, index - 1].find((beside) => header[beside] === '');
    if (bare === undefined) continue;
    header[bare] = header[index] ?? '';
    for (const cells of grid) cells.splice(index, 1);
  }
  return markdownTable(grid);
}

function proseOf(row: Block[]): string {
  const isOneLine = row.every(({ lines }) => lines.length === 1);
  const text = row.map((block) => textOf(block, '\n')).join(isOneLine ? '  ' : '\n\n');
  // The hyphen stays, as it may belong to the word.
  return text.replace(/(\p{L}-)\n(\p{Ll}\S*) ?/gu, '$1$2\n').replace(/\n$/, '');
}

const hasCells = (row: Block[]): boolean => row.length > 1 && row.every(({ lines }) => lines.length <= MAX_CELL_LINES);

function follows(row: Block[], before: Block[]): boolean {
  const step = (topOf(row) - bottomOf(before)) / (row[0]?.lines[0]?.size ?? 1);
  return step > 0 && step < ROW_STEP;
}

/** The pieces of a page as paragraphs and Markdown tables. A table is two or more rows with gaps between their cells. */
export function layOut(pieces: Run[]): string {
  const rows = rowsOf(joinWords(pieces));
  const groups: Block[][][] = [];
  for (const [index, row] of rows.entries()) {
    const group = groups.at(-1) ?? [];
    const [before, next = []] = [group.at(-1), rows[index + 1]];
    // A lone cell between two rows, such as the name of a section, does not end the table.
    const isLabel =
      row[0]?.lines.length === 1 && group.length > 1 && hasCells(next) && follows(next, row) && fitsFirst(row, next);
    if (before && hasCells(group[0] ?? []) && follows(row, before) && (hasCells(row) || isLabel)) group.push(row);
    else groups.push([row]);
  }
  return groups.map((group) => (group.length > 1 ? tableOf(group) : proseOf(group.flat()))).join('\n\n');
}

const fitsFirst = ([cell]: Block[], [, second]: Block[]): boolean => (cell?.right ?? 0) < (second?.left ?? 0);
