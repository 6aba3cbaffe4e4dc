import type { Item, Shelf } from '../../core/shelf.ts';
import { searchLoosely } from '../items/find.ts';
import { labelKey, type Note } from './note.ts';

/** How many hits a search looks through for those with a reminder. */
const REMINDERS_AMONG = 1000;

export interface Selection {
  words?: string;
  label?: string;
  /** Only those with a reminder; soonest first, unless there are `words`. */
  reminders?: boolean;
  limit: number;
  offset: number;
}

export type Found = Item<Note> & { excerpt?: string };

async function upTo(shelf: Shelf<Note>, { words, label, reminders, limit, offset }: Selection): Promise<Found[]> {
  const tag = label === undefined ? undefined : labelKey(label);
  if (!words?.trim()) return shelf.list({ tag, due: reminders, limit, offset });
  const hits = await searchLoosely(
    (options) => shelf.search(words, { ...options, tag }),
    reminders ? REMINDERS_AMONG : offset + limit,
  );
  return hits.filter(({ state }) => !reminders || state.remindAt).slice(offset, offset + limit);
}

/** One page of a list or a search. */
export async function browse(shelf: Shelf<Note>, selection: Selection): Promise<{ notes: Found[]; more: boolean }> {
  const found = await upTo(shelf, { ...selection, limit: selection.limit + 1 });
  return { notes: found.slice(0, selection.limit), more: found.length > selection.limit };
}
