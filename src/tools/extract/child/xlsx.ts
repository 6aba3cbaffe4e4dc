import { format, getFormatDateInfo, getFormatFromId, isDateFormat, isPercentFormat, isValidFormat } from 'numfmt';
import { count } from '../../../core/text.ts';
import { childrenOf, DAMAGED, find, type Parts, parse, relationsOf, type Tag } from './office-parts.ts';
import { markdownTable } from './table.ts';

/** Rows that are used times columns that are used. */
const MAX_CELLS = 5_000_000;
const DAYS_TO_1904 = 1462;

interface Book {
  strings: string[];
  /** By style. */
  writers: ((value: number) => string)[];
}

/** Excel keeps 15 digits; more are noise from binary fractions. */
const plain = (value: number): string => String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));

/** Dates are written as ISO 8601 and numbers in full, whatever the sheet's locale and rounding. */
function writerOf(pattern: string, epoch: number): (value: number) => string {
  if (!isValidFormat(pattern)) return plain;
  if (isPercentFormat(pattern)) return (value) => `${plain(value * 100)}%`;
  if (/^00+$/.test(pattern)) return (value) => (Number.isInteger(value) ? format(pattern, value) : plain(value));
  if (!isDateFormat(pattern)) return plain;
  const { year, month, day, seconds } = getFormatDateInfo(pattern);
  const clock = seconds ? 'hh:mm:ss' : 'hh:mm';
  const isDuration = /\[(h+|m+|s+)\]/i.test(pattern);
  return (value) => {
    if (isDuration) return format('[h]:mm:ss', value);
    if (!(year || month || day) && value < 1) return format(clock, value);
    return format(Number.isInteger(value) ? 'yyyy-mm-dd' : `yyyy-mm-dd ${clock}`, value + epoch);
  };
}

const unescaped = (text: string): string =>
  text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

const stringOf = (tag: Tag | undefined): string =>
  unescaped([tag, ...childrenOf(tag, 'r')].map((holder) => find(holder, 't')?.text ?? '').join(''));

function cellText(cell: Tag, { strings, writers }: Book): string {
  const { t: type = 'n', s: style = 0 } = cell.attributes;
  if (type === 'inlineStr') return stringOf(find(cell, 'is'));
  const value = find(cell, 'v')?.text;
  const formula = find(cell, 'f');
  if (!value) return formula && type !== 'str' ? `=${formula.text} (not calculated)` : '';
  if (type === 's') return strings[Number(value)] ?? '';
  if (type === 'b') return value === '1' || value === 'true' ? 'TRUE' : 'FALSE';
  if (type !== 'n' || !Number.isFinite(Number(value))) return unescaped(value);
  return (writers[Number(style)] ?? plain)(Number(value));
}

const columnNumber = (letters: string): number => [...letters].reduce((sum, it) => sum * 26 + it.charCodeAt(0) - 64, 0);
const columnName = (number: number): string =>
  number === 0 ? '' : columnName(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26));

/** Only rows and columns that hold something are shown, under their own numbers and letters. */
function sheetText(bytes: Uint8Array, book: Book): string {
  const rows: { number: number; cells: Map<number, string> }[] = [];
  const used = new Set<number>();
  let number = 0;
  parse(bytes, (row) => {
    if (row.name !== 'row') return false;
    number = Number(row.attributes.r ?? number + 1);
    const cells = new Map<number, string>();
    let column = 0;
    for (const cell of childrenOf(row, 'c')) {
      column = columnNumber(/^[A-Z]{1,3}/.exec(cell.attributes.r ?? '')?.[0] ?? '') || column + 1;
      const text = cellText(cell, book);
      if (text === '') continue;
      cells.set(column, text);
      used.add(column);
    }
    if (cells.size > 0) rows.push({ number, cells });
    if (rows.length * used.size > MAX_CELLS) throw new Error(`A sheet has more than ${count(MAX_CELLS)} cells.`);
    return true;
  });
  if (rows.length === 0) return '(empty)';
  const columns = [...used].sort((a, b) => a - b);
  return markdownTable([
    ['Row', ...columns.map(columnName)],
    ...rows.map((row) => [String(row.number), ...columns.map((column) => row.cells.get(column) ?? '')]),
  ]);
}

/** Every sheet of a workbook as a Markdown table. A formula gives the value that was saved with it. */
export function xlsxText(workbook: Tag, parts: Parts, path: string): string {
  const relations = relationsOf(parts, path);
  const related = (type: string): Uint8Array | undefined => parts[relations.find((it) => it.type === type)?.path ?? ''];
  const strings: string[] = [];
  parse(related('sharedStrings'), (tag) => tag.name === 'si' && strings.push(stringOf(tag)) > 0);
  const styles = parse(related('styles'));
  const patterns = new Map(
    childrenOf(find(styles, 'numFmts'), 'numFmt').map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]),
  );
  const epoch = ['1', 'true'].includes(find(workbook, 'workbookPr')?.attributes.date1904 ?? '') ? DAYS_TO_1904 : 0;
  const writers = childrenOf(find(styles, 'cellXfs'), 'xf').map(({ attributes: { numFmtId = '0' } }) =>
    writerOf(patterns.get(numFmtId) ?? getFormatFromId(Number(numFmtId)) ?? 'General', epoch),
  );
  return childrenOf(find(workbook, 'sheets'), 'sheet')
    .map(({ attributes: { name, id, state = 'visible' } }) => {
      const bytes = parts[relations.find((it) => it.id === id)?.path ?? ''];
      if (!bytes) throw new Error(DAMAGED);
      return `## Sheet: ${name}${state === 'visible' ? '' : ' (hidden)'}\n\n${sheetText(bytes, { strings, writers })}`;
    })
    .join('\n\n');
}
