import { Conflict, UsageError } from '../../core/errors.ts';
import type { Item } from '../../core/shelf.ts';
import { folded, oneLine, plural } from '../../core/text.ts';
import type { SessionView, ToolContext } from '../../core/tool.ts';
import type { Edited } from './checklist.ts';
import { linesOf } from './lines.ts';
import { NOTE, type Note } from './note.ts';

/** A single line up to this long can be replaced outright, since the result quotes all of it. */
const SHORT_CHARS = 200;

const textsOf = (content: string): string[] => linesOf(content).flatMap(({ text }) => text.trim() || []);
const wordsOf = (text: string): string[] => folded(text).match(/\p{Ideographic}|[\p{L}\p{M}\p{N}]+/gu) ?? [];

function keepsMost(before: string, after: string): boolean {
  const [old, kept] = [new Set(wordsOf(before)), new Set(wordsOf(after))];
  return old.size > 0 && [...old].filter((word) => kept.has(word)).length * 2 >= old.size;
}

function versionSeen({ events }: SessionView, id: string): number | undefined {
  return events
    .flatMap((event) => (event.type === 'call_finished' ? (event.items ?? []) : []))
    .findLast((item) => item.kind === NOTE.name && item.id === id && item.version !== undefined)?.version;
}

/**
 * A model's new text for a whole note. Small models send only the part that they mean to add, so text that loses most
 * of the note needs `replace`; and text that was made from an older version must not drop what has been written since.
 */
export function rewrite(
  note: Item<Note>,
  content: string,
  replace: boolean,
  { session, maxChars }: ToolContext,
): Edited {
  const before = note.state.content;
  const old = textsOf(before);
  const kept = new Set(textsOf(content));
  const lost = content.includes(before.trim()) ? [] : old.filter((text) => !kept.has(text));
  if (lost.length === 0) return { content, said: 'Updated.' };
  if ((versionSeen(session, note.id) ?? note.revision) !== note.revision)
    throw new Conflict('Nothing was done: the note has changed since you read it. Use get, then try again.');
  const quoted = `"${oneLine(lost.join(' / '), SHORT_CHARS)}"`;
  const losesMost = (old.length > 1 || before.length > SHORT_CHARS) && !keepsMost(before, content);
  // A long note is read in pages, and a model may send one page back as the whole.
  const mayBeOnePage = before.length > maxChars / 2 && content.length < before.length;
  if (!replace && (losesMost || mayBeOnePage))
    throw new UsageError(
      `Nothing was done: content replaces the whole note, and would erase ${quoted}. To add to the note, give append instead of content. Only if the user wants that text gone, call again with "replace": true.`,
    );
  return { content, said: `Updated. ${plural(lost.length, 'line is', 'lines are')} no longer there: ${quoted}.` };
}
