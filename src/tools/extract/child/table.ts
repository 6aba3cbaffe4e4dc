const line = (cells: string[]): string =>
  `| ${cells
    .map((cell) =>
      cell
        .trim()
        .replaceAll('|', '\\|')
        .replace(/[\r\n]+/g, '<br>'),
    )
    .join(' | ')} |`;

/** Rows as a Markdown table, whose header is the first. */
export function markdownTable([first = [], ...rest]: string[][]): string {
  const width = rest.reduce((most, row) => Math.max(most, row.length), first.length);
  const header = Array.from({ length: width }, (_, index) => first[index] ?? '');
  return [line(header), line(header.map(() => '---')), ...rest.map(line)].join('\n');
}
