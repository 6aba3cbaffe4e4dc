import { NotFound, UsageError } from '../../core/errors.ts';
import { count, folded, oneLine } from '../../core/text.ts';
import { type Line, linesOf, withItems, withoutLine, withTick } from './lines.ts';

const LISTED = 20;
const MAX_ADDED = 200;
/** A plain line that is longer is a paragraph, which a word or two must not pick out for removal. */
const MAX_PLAIN_ITEM_CHARS = 60;

export interface Edited {
  content: string;
  /** What was done, as sentences. */
  said: string;
}

/** `line` settles which is meant where items are alike. */
export interface Naming {
  item: string;
  line?: number;
}

const itemsOf = (content: string): Line[] => linesOf(content).filter(({ kind }) => kind !== 'other');
const keyOf = ({ text }: Line): string => text.trim().toLowerCase();
const byText = (content: string): Map<string, Line> => new Map(itemsOf(content).map((line) => [keyOf(line), line]));
const quoted = (text: string): string => `"${oneLine(text, 100)}"`;
const wordsOf = (text: string): string =>
  ` ${folded(text)
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim()} `;

function listed(items: Line[]): string {
  const rows = items.slice(0, LISTED).map(({ number, box, text }) => `\nline ${number}: ${oneLine(box + text, 100)}`);
  return rows.join('') + (items.length > LISTED ? `\nand ${count(items.length - LISTED)} more` : '');
}

function matching(items: Line[], named: string): Line[] {
  const text = linesOf(named.trim())[0]?.text ?? '';
  const [plain, words] = [folded(text), wordsOf(text)];
  const tests = [
    (item: Line) => item.text.trim() === text,
    (item: Line) => folded(item.text) === plain,
    (item: Line) =>
      words.trim() !== '' &&
      (item.kind !== 'plain' || item.text.length <= MAX_PLAIN_ITEM_CHARS) &&
      wordsOf(item.text).includes(words),
  ];
  const closest = tests.find((test) => items.some(test));
  return closest ? items.filter(closest) : [];
}

function findLine(content: string, { item, line }: Naming): Line {
  const items = itemsOf(content);
  if (items.length === 0) throw new NotFound('Nothing was done: the note has no items.');
  if (!item.trim() && !line) throw new UsageError(`Nothing was done: give item, the text of one of:${listed(items)}`);
  if (/[\r\n]/.test(item.trim())) throw new UsageError('Nothing was done: give one item in each call.');
  const among = line ? items.filter(({ number }) => number === line) : items;
  const [found, ...others] = item.trim() ? matching(among, item) : among;
  if (!found) throw new NotFound(`Nothing was done: the note has no such item. It has:${listed(items)}`);
  if (others.length === 0) return found;
  throw new UsageError(
    `Nothing was done: ${quoted(item)} fits more than one item. Ask the user which, or call again with "line" set to its number:${listed([found, ...others])}`,
  );
}

/** Each line of `given` is an item, ticked if it is given so. One that the note has is not added again. */
export function addItems(before: string, given: string): Edited {
  const added = linesOf(given).filter(({ text }) => text.trim());
  if (added.length === 0) throw new UsageError('Nothing was done: give item, the text to add.');
  if (added.length > MAX_ADDED)
    throw new UsageError(`Nothing was done: add at most ${MAX_ADDED} items at once, or use update with append.`);
  const present = byText(before);
  const twinOf = (line: Line): Line | undefined => present.get(keyOf(line));
  const said = added.map((line) => {
    const twin = twinOf(line);
    if (!twin) return `Added ${quoted(line.text)}.`;
    const now = twin.done === line.done ? '' : `, and is now ${line.done ? 'ticked' : 'unticked'}`;
    return `${quoted(twin.text)} was there already${now}.`;
  });
  const fresh = added.filter((line) => !twinOf(line)).map(({ text }) => text);
  let content = withItems(before, fresh);
  const placed = byText(content);
  for (const line of added) {
    const item = placed.get(keyOf(line));
    if (item && item.done !== line.done) content = withTick(content, item.number, line.done);
  }
  return { content, said: said.join(' ') };
}

/** With no `done`, the item is turned to what it was not. */
export function toggleItem(content: string, naming: Naming, wanted: boolean | undefined): Edited {
  const { number, text, done: was } = findLine(content, naming);
  const done = wanted ?? !was;
  if (done === was) return { content, said: `${quoted(text)} was already ${done ? 'ticked' : 'unticked'}.` };
  return { content: withTick(content, number, done), said: `${done ? 'Ticked' : 'Unticked'} ${quoted(text)}.` };
}

export function removeItem(content: string, naming: Naming): Edited {
  const { number, text } = findLine(content, naming);
  return { content: withoutLine(content, number), said: `Removed ${quoted(text)}.` };
}
