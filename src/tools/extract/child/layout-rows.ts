/** Text on one baseline. `y` grows down the page. */
export interface Run {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
}

/** Lines that stand one below the other: a paragraph, or a table's cell. */
export interface Block extends Span {
  lines: Run[];
}

export interface Span {
  left: number;
  right: number;
}

// Distances are in multiples of the font's size.
const WORD_GAP = 0.12;
const CELL_GAP = 0.6;
export const LINE_STEP = 1.6;
export const ROW_STEP = 4;
const LIST_MARK = /^([•◦▪‣●○■]|\(?\w{1,2}\)|\d{1,2}\.|\[\d+\]|[$€£])$/;

export const overlap = (a: Span, b: Span): number => Math.min(a.right, b.right) - Math.max(a.left, b.left);
export const topOf = (row: Block[]): number => Math.min(...row.map(({ lines }) => lines[0]?.y ?? 0));
export const bottomOf = (row: Block[]): number => Math.max(...row.map(({ lines }) => lines.at(-1)?.y ?? 0));

export const textOf = ({ lines }: Block, between: string): string => lines.map(({ text }) => text).join(between);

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
    // A raised digit must not become part of what is before it.
    const isRaised = last.y - piece.y > size / 5 && piece.size < last.size && /^[-−\d]/.test(piece.text);
    last.text += `${gap > WORD_GAP ? ' ' : isRaised ? '^' : ''}${piece.text}`;
    if (piece.size > last.size) last.y = piece.y;
    Object.assign(last, { size, left: Math.min(last.left, piece.left), right: Math.max(last.right, piece.right) });
  }
  return runs;
}

/** Follows the order in which the page was drawn, which keeps the columns of an article apart. */
export function rowsOf(pieces: Run[]): Block[][] {
  const rows: Block[][] = [];
  for (const run of joinWords(pieces)) {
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
