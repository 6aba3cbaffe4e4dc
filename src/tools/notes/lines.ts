// The web app uses this too, so it imports nothing.

/** One line of a note. `indent + marker + box + text + end` is the line exactly. */
export interface Line {
  /** From 1. */
  number: number;
  /** `other` is a blank line, a heading, a rule or code. */
  kind: 'task' | 'bullet' | 'plain' | 'other';
  indent: string;
  /** Such as "- " or "2. ". */
  marker: string;
  /** Such as "[x] ". */
  box: string;
  done: boolean;
  text: string;
  end: string;
}

const PARTS = /^([ \t]*)(?:((?:[-*+]|\d{1,9}[.)])[ \t]+)(\[[ xX]\](?:[ \t]+|$))?)?(.*)$/s;
const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const NO_ITEM = /^(?:#{1,6}(?:\s|$)|[-*_=\s]*$)/;

export function linesOf(content: string): Line[] {
  let fence: string | undefined;
  return (content.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? []).map((raw, index) => {
    const body = raw.replace(/\r?\n$|\r$/, '');
    const [, indent = '', marker = '', box = '', text = ''] = PARTS.exec(body) ?? [];
    const mark = FENCE.exec(text)?.[0];
    const isCode = fence !== undefined || mark !== undefined;
    if (fence === undefined) fence = mark;
    else if (mark?.startsWith(fence) && text.trim() === mark) fence = undefined;
    const listed = marker ? 'bullet' : 'plain';
    const kind = isCode || (!box && NO_ITEM.test(body.trim())) ? 'other' : box ? 'task' : listed;
    const done = kind === 'task' && box[1] !== ' ';
    return { number: index + 1, kind, indent, marker, box, done, text, end: raw.slice(body.length) };
  });
}

export const textOf = (lines: Line[]): string =>
  lines.map(({ indent, marker, box, text, end }) => indent + marker + box + text + end).join('');

/** Gives one line a box, if it has none, and ticks or clears it. Every other character stays. */
export function withTick(content: string, number: number, done: boolean): string {
  const ticked = (line: Line): Line =>
    line.kind === 'task' && line.done === done
      ? line
      : { ...line, marker: line.marker || '- ', box: `[${done ? 'x' : ' '}]${line.box ? line.box.slice(3) : ' '}` };
  return textOf(linesOf(content).map((line) => (line.number === number ? ticked(line) : line)));
}

/** Gives a box to every line that could have one. */
export function asChecklist(content: string): string {
  const boxed = (line: Line): Line =>
    line.kind === 'plain' || line.kind === 'bullet' ? { ...line, marker: line.marker || '- ', box: '[ ] ' } : line;
  return textOf(linesOf(content).map(boxed));
}

const lineEndOf = (content: string): string => /\r\n|\r|\n/.exec(content)?.[0] ?? '\n';

/** `more` starts on a line of its own. */
export function appended(content: string, more: string): string {
  const isApart = content === '' || /[\r\n]$/.test(content) || /^[\r\n]/.test(more);
  return content + (isApart ? '' : lineEndOf(content)) + more;
}

/** Adds items at the end of the note's list, in that list's style. An empty note becomes a checklist. */
export function withItems(content: string, texts: string[]): string {
  if (texts.length === 0) return content;
  const eol = lineEndOf(content);
  const lines = linesOf(content);
  const tasks = lines.filter(({ kind }) => kind === 'task');
  const listed = tasks.length > 0 ? tasks : lines.filter(({ kind }) => kind === 'bullet');
  const depth = listed.reduce((least, { indent }) => Math.min(least, indent.length), Number.POSITIVE_INFINITY);
  const last = listed.findLast(({ indent }) => indent.length === depth);
  if (!last) {
    const start = lines.some(({ kind }) => kind === 'plain') ? '' : '- [ ] ';
    return appended(content, texts.map((text) => start + text).join(eol));
  }

  // What follows an item without a gap belongs to the list: its sub-items, and lines that have no box yet.
  const gap = lines.findIndex(({ number, kind }) => number > last.number && kind === 'other');
  const [before, after] = gap < 0 ? [lines, []] : [lines.slice(0, gap), lines.slice(gap)];
  const items = texts.map((text, index) => {
    const marker = last.marker.replace(/\d+/, (digits) => String(Number(digits) + index + 1));
    return `${last.indent}${marker}${last.box && '[ ] '}${text}`;
  });
  return appended(textOf(before), `${items.join(eol)}${before.at(-1)?.end}`) + textOf(after);
}

export function withoutLine(content: string, number: number): string {
  const lines = linesOf(content);
  const rest = textOf(lines.filter((line) => line.number !== number));
  return lines[number - 1]?.end === '' ? rest.replace(/\r?\n$|\r$/, '') : rest;
}
