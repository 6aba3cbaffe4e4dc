import { Conflict, UsageError } from '../../core/errors.ts';
import type { Item, UserData } from '../../core/shelf.ts';
import { changeItem, createItem } from '../items/change.ts';
import { getItem } from '../items/find.ts';
import { linesOf, withTick } from './lines.ts';
import { checked, EMPTY_NOTE, NOTE, type Note, withReminder } from './note.ts';
import { readReminder } from './reminder.ts';

/** What is left out stays as it is. A `remindAt` of null clears it. */
type Fields = Partial<Pick<Note, 'title' | 'content' | 'labels' | 'pinned'>> & { remindAt?: string | null };

async function filled(note: Note, { remindAt, ...fields }: Fields, timeZone: string | undefined): Promise<Note> {
  const next = checked({ ...note, ...fields });
  if (remindAt === undefined) return next;
  const reminder = remindAt === null ? undefined : await readReminder(remindAt, timeZone, note.remindAt);
  return withReminder(next, reminder?.at, 'app');
}

export async function addNote(data: UserData, fields: Fields): Promise<Item<Note>> {
  const state = await filled(EMPTY_NOTE, fields, data.timeZone);
  if (!state.title.trim() && !state.content.trim()) throw new UsageError('A note needs a title or some text.');
  return (await createItem(data.shelf(NOTE), { state })).after;
}

async function change(data: UserData, id: string, edit: (note: Item<Note>) => Promise<Note>): Promise<Item<Note>> {
  const shelf = data.shelf(NOTE);
  const { after } = await changeItem(shelf, id, async (note) => ({ state: await edit(note) }));
  return after ?? getItem(shelf, id);
}

const stale = (): Conflict => new Conflict('This note has been changed elsewhere since you opened it.');

export function saveNote(data: UserData, id: string, revision: number, fields: Fields): Promise<Item<Note>> {
  return change(data, id, (note) => {
    if (note.revision !== revision) throw stale();
    return filled(note.state, fields, data.timeZone);
  });
}

/** The line's text stands in for a revision, so that ticks in quick succession do not conflict with each other. */
export function tickLine(
  data: UserData,
  id: string,
  { line, text, done }: { line: number; text: string; done: boolean },
): Promise<Item<Note>> {
  return change(data, id, async ({ state }) => {
    const present = linesOf(state.content)[line - 1];
    if (present?.kind !== 'task' || present.text !== text) throw stale();
    return { ...state, content: withTick(state.content, line, done) };
  });
}
