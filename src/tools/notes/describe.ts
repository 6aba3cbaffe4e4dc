import type { Item } from '../../core/shelf.ts';
import { oneLine } from '../../core/text.ts';
import { formatTime } from '../time/format.ts';
import { linesOf } from './lines.ts';
import { type Note, titleOf } from './note.ts';

function factsOf({ pinned, labels, remindAt }: Note, timeZone: string | undefined): string[] {
  const hasPassed = remindAt !== undefined && Date.parse(remindAt) < Date.now();
  return [
    pinned ? 'pinned' : '',
    labels.length > 0 ? `labels: ${oneLine(labels.join(', '), 200)}` : '',
    remindAt ? `reminder${hasPassed ? ' was due' : ''}: ${formatTime(remindAt, timeZone)}` : '',
  ].filter(Boolean);
}

/** One line that names a note and says all but its text. */
export function headline({ id, state }: Item<Note>, timeZone: string | undefined): string {
  const tasks = linesOf(state.content).filter(({ kind }) => kind === 'task');
  const progress = tasks.length > 0 ? [`${tasks.filter(({ done }) => done).length} of ${tasks.length} done`] : [];
  return `"${oneLine(titleOf(state), 200)}" (${[`id ${id}`, ...progress, ...factsOf(state, timeZone)].join('; ')})`;
}

/** All of a note, for the diff in a receipt. */
export function wholeText(note: Note, timeZone: string | undefined): string {
  return [note.title && `# ${note.title}`, ...factsOf(note, timeZone), note.content].filter(Boolean).join('\n');
}

/** For a result's `data`, which is logged and so has no text. */
export function dataOf({ id, state }: Item<Note>): Record<string, unknown> {
  return { id, title: state.title, labels: state.labels, pinned: state.pinned, remind_at: state.remindAt ?? null };
}
