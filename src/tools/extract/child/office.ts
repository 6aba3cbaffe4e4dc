import { docxText } from './docx.ts';
import { DAMAGED, parse, relationsOf, unpack } from './office-parts.ts';
import { xlsxText } from './xlsx.ts';

const COMPOUND_FILE = 0xd0;

export function officeText(bytes: Uint8Array): string {
  if (bytes[0] === COMPOUND_FILE)
    throw new Error('It is locked with a password, or is in the old .doc or .xls format. Ask for a plain copy.');
  const parts = unpack(bytes);
  const path = relationsOf(parts, '').find(({ type }) => type === 'officeDocument')?.path ?? '';
  const root = parse(parts[path]);
  if (root.name === 'document') return docxText(root, parts, path);
  if (root.name === 'workbook') return xlsxText(root, parts, path);
  throw new Error(DAMAGED);
}
