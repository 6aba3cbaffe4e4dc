import { QuiverError } from '../../core/errors.ts';
import { count, oneLine } from '../../core/text.ts';
import { requireSize, splitBom } from './content.ts';
import { countNewlines, sharedEnds } from './lines.ts';
import { nearestText } from './nearest-text.ts';

const MAX_LISTED = 5;

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

/** What a tool calls its two strings and the thing that it edits, for errors. */
export interface Terms {
  old: string;
  new: string;
  noun: string;
  /** The argument that replaces every match, where the tool has one. */
  all?: string;
}

const FILE_TERMS: Terms = { old: 'old_string', new: 'new_string', noun: 'file', all: 'replace_all' };

const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

function occurrences(text: string, wanted: string, step: number, limit = Infinity): number[] {
  const found: number[] = [];
  for (let at = text.indexOf(wanted); at !== -1 && found.length < limit; at = text.indexOf(wanted, at + step)) {
    found.push(at);
  }
  return found;
}

function ambiguous(name: string, text: string, starts: number[], terms: Terms): QuiverError {
  const places = starts.slice(0, MAX_LISTED).map((start) => {
    const lineStart = Math.max(text.slice(0, start).lastIndexOf('\n') + 1, start - 40);
    const [line = ''] = text.slice(lineStart, lineStart + 200).split('\n');
    return `line ${countNewlines(text.slice(0, start)) + 1}: ${oneLine(line, 120)}`;
  });
  const times = starts.length > MAX_LISTED ? `more than ${MAX_LISTED}` : count(starts.length);
  return new QuiverError(
    `${terms.old} occurs ${times} times in ${name}, so nothing was changed. ` +
      `Add the lines around the one you mean${terms.all ? `, or set ${terms.all}` : ''}.\n${places.join('\n')}`,
  );
}

function findStarts(name: string, text: string, wanted: string, all: boolean, terms: Terms): number[] {
  if (wanted === '') {
    if (text === '') return [0];
    throw new QuiverError(
      `${terms.old} is empty. To add text, give a line of the ${terms.noun}, and repeat it in ${terms.new}.`,
    );
  }
  // A single match must be the only one even among those that overlap.
  const starts = all ? occurrences(text, wanted, wanted.length) : occurrences(text, wanted, 1, MAX_LISTED + 1);
  if (starts.length === 0) {
    const advice = nearestText(text.split('\n'), wanted.split('\n'), terms.noun);
    throw new QuiverError(`${terms.old} is not in ${name}, so nothing was changed. ${advice}`);
  }
  if (starts.length > 1 && !all) throw ambiguous(name, text, starts, terms);
  return starts;
}

/** Whether `wanted` is in `text` just once, as `replaceText` would look for it. */
export function occursOnce(text: string, wanted: string): boolean {
  return wanted === '' ? text === '' : occurrences(withLf(text), withLf(wanted), 1, 2).length === 1;
}

/** Turns offsets in `withLf(text)` into offsets in `text`. They must be asked for in rising order. */
function offsetsIn(text: string): (offset: number) => number {
  const crlfs = occurrences(text, '\r\n', 2);
  let passed = 0;
  return (offset) => {
    while ((crlfs[passed] ?? Infinity) < offset + passed) passed++;
    return offset + passed;
  };
}

/** Gives the ending of the line that holds an offset, or else of the line before. Also asked in rising order. */
function endingsIn(text: string): (offset: number) => string {
  const last = text.lastIndexOf('\n');
  let newline = -1;
  return (offset) => {
    if (newline < offset) newline = offset > last ? last : text.indexOf('\n', offset);
    return text[newline - 1] === '\r' ? '\r\n' : '\n';
  };
}

/**
 * `original` with the replacement made. LF and CRLF match each other, new lines end like the line that they are put
 * in, and only the span in which the two strings differ is rewritten. `name` is for errors.
 */
export function replaceText(name: string, original: string, replacement: Replacement, terms = FILE_TERMS): string {
  const { bom, body } = splitBom(original);
  const comparable = (text: string): string => withLf(bom ? splitBom(text).body : text).toWellFormed();
  const [wanted, fresh] = [comparable(replacement.old_string), comparable(replacement.new_string)];
  const starts = findStarts(name, withLf(body), wanted, replacement.replace_all ?? false, terms);
  requireSize(`The new ${name}`, body.length + starts.length * (fresh.length - wanted.length));

  const shared = sharedEnds(wanted, fresh);
  const inserted = fresh.slice(shared.start, fresh.length - shared.end);
  const [offsetOf, endingAt] = [offsetsIn(body), endingsIn(body)];
  const pieces = [bom];
  let copied = 0;
  for (const start of starts) {
    const from = offsetOf(start + shared.start);
    pieces.push(body.slice(copied, from), inserted.replaceAll('\n', endingAt(from)));
    copied = offsetOf(start + wanted.length - shared.end);
  }
  return pieces.join('') + body.slice(copied);
}
