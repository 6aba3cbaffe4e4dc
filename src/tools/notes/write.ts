import { destinationOf } from '../../core/delivery.ts';
import { UsageError } from '../../core/errors.ts';
import type { Item } from '../../core/shelf.ts';
import type { ToolContext, ToolResult } from '../../core/tool.ts';
import { type Changed, changeItem, changesOf, createItem, deleteItem } from '../items/change.ts';
import { findItem, refOf } from '../items/find.ts';
import { addItems, type Edited, removeItem, toggleItem } from './checklist.ts';
import { dataOf, headline, wholeText } from './describe.ts';
import { HOW_TO_LIST, type Input, labelsOf } from './input.ts';
import { appended } from './lines.ts';
import { checked, EMPTY_NOTE, labelKey, NOTE, type Note, withReminder } from './note.ts';
import { type Reminder, readReminder } from './reminder.ts';
import { rewrite } from './rewrite.ts';

/** A result repeats a note's text up to this length. */
const REPEATED_CHARS = 1200;

// Small models fill the arguments that they do not need with blanks, so a blank never clears anything.
const itemsOf = ({ item, items = [] }: Input): string => [item, ...items].filter(Boolean).join('\n');

async function reminderOf(input: Input, { data }: ToolContext, present?: string): Promise<Reminder | undefined> {
  if (!input.remind_at?.trim()) return undefined;
  return readReminder(input.remind_at, data.timeZone, present).catch((error: unknown) => {
    throw error instanceof UsageError ? new UsageError(`Nothing was done. ${error.message}`) : error;
  });
}

function withSettings(note: Note, input: Input, reminder: Reminder | undefined, { outside }: ToolContext): Note {
  const removed = new Set(input.remove_labels?.map(labelKey));
  return checked({
    ...(reminder ? withReminder(note, reminder.at, destinationOf(outside.surface)) : note),
    pinned: input.pinned ?? note.pinned,
    labels: [...note.labels, ...labelsOf(input)].filter((label) => !removed.has(labelKey(label))),
  });
}

async function report(
  changed: Changed<Note>,
  note: Item<Note>,
  said: (string | undefined)[],
  { data, outside }: ToolContext,
): Promise<ToolResult> {
  const shelf = data.shelf(NOTE);
  const { content, remindAt } = note.state;
  const isRepeated = content.length <= REPEATED_CHARS;
  const had = changed.before?.state.remindAt;
  const reminder = remindAt === had ? '' : remindAt ? 'Reminder set.' : 'Reminder cleared.';
  const warning = remindAt && remindAt !== had ? outside.schedulerNotice() : undefined;
  const heading = `${[...said, reminder, warning].filter(Boolean).join(' ')}\nNote ${headline(note, data.timeZone)}`;
  return {
    text: isRepeated && content ? `${heading}:\n${content}` : heading,
    data: dataOf(note),
    changes: await changesOf(shelf, changed, (state) => wholeText(state, data.timeZone)),
    items: [{ ...refOf(shelf, note), version: isRepeated || !changed.before ? note.revision : undefined }],
  };
}

export async function createNote(input: Input, context: ToolContext): Promise<ToolResult> {
  const shelf = context.data.shelf(NOTE);
  const named = input.id?.trim();
  if (named && ((await shelf.get(named)) ?? (await shelf.withTitle(named, 1))[0]))
    throw new UsageError('Nothing was done: that note exists. To add to it, use add_item, or update with append.');
  const text = input.append ? appended(input.content ?? '', input.append) : (input.content ?? '');
  const content = itemsOf(input) ? appended(text, addItems('', itemsOf(input)).content) : text;
  const title = input.title ?? '';
  if (!title.trim() && !content.trim()) throw new UsageError('Nothing was done: give a title or content.');
  const reminder = await reminderOf(input, context);
  const state = withSettings({ ...EMPTY_NOTE, title, content }, input, reminder, context);
  const [twin] = title.trim() ? await shelf.withTitle(title, 1) : [];
  const created = await createItem(shelf, { state }, context);
  const said = ['Created.', twin && `An older note, id ${twin.id}, has the same title.`, reminder?.remark];
  return report(created, created.after, said, context);
}

function editText(note: Item<Note>, input: Input, context: ToolContext): Edited {
  const { content } = note.state;
  const naming = { item: itemsOf(input) || input.content || input.append || '', line: input.line };
  if (input.action === 'add_item') return addItems(content, naming.item);
  if (input.action === 'toggle_item') return toggleItem(content, naming, input.done);
  if (input.action === 'remove_item') return removeItem(content, naming);
  if (itemsOf(input)) throw new UsageError('Nothing was done: for an item, use add_item, toggle_item or remove_item.');
  const edited =
    input.content !== undefined && (input.content.trim() || input.replace)
      ? rewrite(note, input.content, input.replace ?? false, context)
      : { content, said: 'Updated.' };
  return input.append ? { ...edited, content: appended(edited.content, input.append) } : edited;
}

export async function changeNote(input: Input, context: ToolContext): Promise<ToolResult> {
  const shelf = context.data.shelf(NOTE);
  const found = await findItem(shelf, input.id ?? input.title, HOW_TO_LIST);
  const reminder = await reminderOf(input, context, found.state.remindAt);
  const title = input.action === 'update' && input.id && input.title?.trim() ? input.title : undefined;
  let said = '';
  const edit = (note: Item<Note>): { state: Note } => {
    const edited = editText(note, input, context);
    said = edited.said;
    const state = { ...note.state, title: title ?? note.state.title, content: edited.content };
    return { state: withSettings(state, input, reminder, context) };
  };
  const changed = await changeItem(shelf, found.id, edit, context);
  if (input.action === 'update' && changed.before === changed.after)
    said = 'Nothing changed. To rename, give id and title; to clear a reminder, remind_at "none".';
  return report(changed, changed.after ?? found, [said, reminder?.remark], context);
}

export async function deleteNote(input: Input, context: ToolContext): Promise<ToolResult> {
  const { data } = context;
  const shelf = data.shelf(NOTE);
  const parts = [itemsOf(input), input.content, input.remind_at, ...labelsOf(input), ...(input.remove_labels ?? [])];
  if (input.line || parts.some((part) => part?.trim()))
    throw new UsageError(
      'Nothing was done: delete removes the whole note, and takes only id. Use remove_item for an item, and update for a label or a reminder.',
    );
  const note = await findItem(shelf, input.id ?? input.title, HOW_TO_LIST);
  const deleted = await deleteItem(shelf, note.id, context);
  return {
    text: `Deleted note ${headline(note, data.timeZone)}.`,
    data: dataOf(note),
    changes: await changesOf(shelf, deleted, (state) => wholeText(state, data.timeZone)),
  };
}
