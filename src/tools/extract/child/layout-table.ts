import { type Block, overlap, type Span, textOf } from './layout-rows.ts';
import { markdownTable } from './table.ts';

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

export function tableOf(rows: Block[][]): string {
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
  // Cells of one column may be aligned in different ways, and so stand beside each other.
  const cells = rows.flat();
  for (let index = columns.length - 1; index > 0; index--) {
    const pair = [index - 1, index];
    if (grid.some((row) => pair.every((at) => row[at]))) continue;
    const isBridged = cells.some((cell) => columns.slice(index - 1, index + 1).every((it) => overlap(it, cell) > 0));
    const hasLoneHeading = pair.some((at) => grid.every((row, line) => Boolean(row[at]) === (line === 0)));
    if (isBridged || hasLoneHeading)
      for (const row of grid) row.splice(index - 1, 2, row[index - 1] || row[index] || '');
  }
  return markdownTable(grid);
}
