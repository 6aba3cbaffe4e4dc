import { listLabels, settingOf } from './docx-numbering.ts';
import { childrenOf, find, type Parts, parse, relationsOf, type Tag } from './office-parts.ts';
import { markdownTable } from './table.ts';

/** Settings, tracked deletions, and the second copy of a drawing. */
const UNSEEN = new Set(['pPr', 'rPr', 'del', 'moveFrom', 'Fallback']);
const CHARACTERS = new Map(Object.entries({ tab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' }));
const NOTES = new Map(Object.entries({ footnote: '', endnote: 'end', comment: 'comment' }));
const MAX_LEVEL = 8;
const MAX_COLUMNS = 63;

interface Reader {
  styles: Map<string | undefined, Tag>;
  links: Map<string | undefined, string>;
  label(id: string, level: number): string;
}

/** The tags of these names, through wrappers such as content controls and tracked insertions. */
function within(tag: Tag, ...names: string[]): Tag[] {
  return tag.children.flatMap((child) => {
    if (names.includes(child.name)) return child;
    return UNSEEN.has(child.name) ? [] : within(child, ...names);
  });
}

const isOn = (toggle: Tag | undefined): boolean =>
  toggle !== undefined && !['0', 'false', 'off'].includes(toggle.attributes.val ?? '');

function inline(tag: Tag, reader: Reader): string {
  if (UNSEEN.has(tag.name)) return '';
  if (tag.name === 't') return tag.text;
  if (tag.name === 'txbxContent') return `\n${blocks(tag, reader)}\n`;
  const note = tag.name.endsWith('Reference') ? NOTES.get(tag.name.replace('Reference', '')) : undefined;
  if (note !== undefined) return `[^${note}${tag.attributes.id}]`;
  const text = CHARACTERS.get(tag.name) ?? tag.children.map((child) => inline(child, reader)).join('');
  if (text.trim() && ['strike', 'dstrike'].some((name) => isOn(find(tag, 'rPr', name)))) return `~~${text}~~`;
  const isRaised =
    settingOf(tag, 'rPr', 'vertAlign') === 'superscript' || Number(settingOf(tag, 'rPr', 'position')) > 0;
  if (isRaised && /^[-−\d]/.test(text)) return `^${text}`;
  const link = tag.name === 'hyperlink' && reader.links.get(tag.attributes.id);
  return link ? `[${text}](${link})` : text;
}

function paragraph(tag: Tag, reader: Reader): string {
  const chain = [tag];
  let style = reader.styles.get(settingOf(tag, 'pPr', 'pStyle'));
  for (; style && !chain.includes(style); style = reader.styles.get(settingOf(style, 'basedOn') ?? ''))
    chain.push(style);
  const setting = (...path: string[]): string | undefined =>
    chain.map((holder) => settingOf(holder, ...path)).find((value) => value !== undefined);
  const level = Math.min(MAX_LEVEL, Math.max(0, Number(setting('pPr', 'numPr', 'ilvl')) || 0));
  const label = reader.label(setting('pPr', 'numPr', 'numId') ?? '', level);
  const text = inline(tag, reader).trim();
  if (!text) return '';
  const labelled = label ? `${label} ${text}` : text;
  const named = /^(?:heading (\d)|title)$/i.exec(setting('name') ?? '');
  const rank = named ? Number(named[1] ?? 1) : Number(setting('pPr', 'outlineLvl')) + 1;
  if (rank >= 1 && rank <= 9) return `${'#'.repeat(Math.min(rank, 6))} ${labelled}`;
  return label ? '  '.repeat(level) + labelled : text;
}

function table(tag: Tag, reader: Reader): string {
  const empty = (cells: number): string[] => Array.from({ length: Math.min(cells, MAX_COLUMNS) }, () => '');
  const rows = within(tag, 'tr').filter((row) => !find(row, 'trPr', 'del'));
  return markdownTable(
    rows.map((row) => [
      ...empty(Number(settingOf(row, 'trPr', 'gridBefore'))),
      ...within(row, 'tc').flatMap((cell) => [
        blocks(cell, reader),
        ...empty(Number(settingOf(cell, 'tcPr', 'gridSpan')) - 1),
      ]),
    ]),
  );
}

function blocks(tag: Tag, reader: Reader): string {
  return within(tag, 'p', 'tbl')
    .map((block) => (block.name === 'p' ? paragraph(block, reader) : table(block, reader)))
    .filter(Boolean)
    .join('\n\n');
}

/** A Word document as Markdown, as it reads with its tracked changes accepted. */
export function docxText(document: Tag, parts: Parts, path: string): string {
  const relations = relationsOf(parts, path);
  const related = (type: string): string[] => relations.filter((it) => it.type === type).map((it) => it.path);
  const root = (type: string): Tag => parse(parts[related(type)[0] ?? '']);
  const styles = new Map(childrenOf(root('styles'), 'style').map((style) => [style.attributes.styleId, style]));
  const label = listLabels(root('numbering'));
  const readerOf = (part: string): Reader => ({
    styles,
    label,
    links: new Map(relationsOf(parts, part).map(({ id, target }) => [id, target])),
  });
  const margins = (type: string): string[] => [
    ...new Set(related(type).map((part) => blocks(parse(parts[part]), readerOf(part)))),
  ];
  const body = blocks(document, readerOf(path));
  const notes = [...NOTES].flatMap(([kind, prefix]) => {
    const reader = readerOf(related(`${kind}s`)[0] ?? '');
    return childrenOf(root(`${kind}s`), kind).map((note) => {
      const text = blocks(note, reader);
      const { id, author } = note.attributes;
      return text && `[^${prefix}${id}]: ${author ? `${author}: ` : ''}${text}`;
    });
  });
  return [...margins('header'), body, ...notes, ...margins('footer')].filter(Boolean).join('\n\n');
}
