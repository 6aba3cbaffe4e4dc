import type { Item, UserData } from '../../../core/shelf.ts';
import { head } from '../../../core/text.ts';
import { deleteItem } from '../../../tools/items/change.ts';
import { getItem, refOf } from '../../../tools/items/find.ts';
import { browse, type Found } from '../../../tools/notes/browse.ts';
import { addNote, saveNote, tickLine } from '../../../tools/notes/by-hand.ts';
import { linesOf, textOf } from '../../../tools/notes/lines.ts';
import { NOTE, type Note as State } from '../../../tools/notes/note.ts';
import { importNotes } from '../../../tools/notes/transfer.ts';
import { wallTime, zoneName } from '../../../tools/time/format.ts';
import type { ListedNote, Note, noteRoutes } from '../api/notes.ts';
import type { Handlers } from '../handler.ts';

const PREVIEW = { lines: 12, chars: 600 };
const MAX_DUE = 50;

function shown({ state, ...item }: Item<State>, { timeZone }: UserData): Note {
  const at = state.remindAt;
  return { ...item, ...state, reminder: at ? { at, wall: wallTime(at, timeZone) } : null };
}

function listed(note: Found, data: UserData): ListedNote {
  const whole = note.state.content;
  const lines = linesOf(head(whole, PREVIEW.chars)).slice(0, PREVIEW.lines);
  // An item is ticked by its text, so half of one is left out.
  const isHalfItem = whole.length > PREVIEW.chars && lines.at(-1)?.kind === 'task' && !lines.at(-1)?.end;
  const content = textOf(isHalfItem ? lines.slice(0, -1) : lines);
  return { ...shown(note, data), content, cut: content.length < whole.trimEnd().length };
}

export const noteHandlers: Handlers<keyof typeof noteRoutes> = {
  async 'GET /api/notes'({ data, query: { q, reminders, ...query } }) {
    const { notes, more } = await browse(data.shelf(NOTE), { ...query, words: q, reminders: reminders === 'true' });
    return { notes: notes.map((note) => listed(note, data)), more };
  },
  async 'GET /api/notes/overview'({ data }) {
    const shelf = data.shelf(NOTE);
    const now = new Date().toISOString();
    const endOfToday = `${wallTime(now, data.timeZone).slice(0, 10)}T24:00`;
    const due = (await shelf.list({ due: true, limit: MAX_DUE })).flatMap((item) => {
      const note = listed(item, data);
      if (!note.reminder || note.reminder.wall >= endOfToday) return [];
      return { ...note, name: refOf(shelf, item).title, overdue: note.reminder.at <= now };
    });
    const labels = (await shelf.tags()).map(({ tag, count }) => ({ label: tag, count }));
    return { labels, timeZone: zoneName(data.timeZone), due };
  },
  'POST /api/notes': async ({ data, body }) => shown(await addNote(data, body), data),
  async 'POST /api/notes/import'({ data, query, context }) {
    const content = new Uint8Array(await context.req.arrayBuffer());
    const { skipped } = await importNotes(data, [{ path: query.name, content }]);
    return { skipped: skipped[0]?.why ?? null };
  },
  'GET /api/notes/{id}': async ({ data, params }) => shown(await getItem(data.shelf(NOTE), params.id), data),
  'PATCH /api/notes/{id}': async ({ data, params, body: { revision, ...fields } }) =>
    shown(await saveNote(data, params.id, revision, fields), data),
  'POST /api/notes/{id}/tick': async ({ data, params, body }) => shown(await tickLine(data, params.id, body), data),
  async 'DELETE /api/notes/{id}'({ data, params }) {
    await deleteItem(data.shelf(NOTE), params.id);
  },
};
