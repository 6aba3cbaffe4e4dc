import { UsageError } from '../../core/errors.ts';
import type { Item } from '../../core/shelf.ts';
import { joined, oneLine } from '../../core/text.ts';
import type { ToolContext, ToolResult } from '../../core/tool.ts';
import { sync } from '../dav/sync.ts';
import { type Changed, changesOf } from '../items/change.ts';
import { findItem, refOf } from '../items/find.ts';
import { addContact, booksOf, CONTACTS, changeContact } from './book.ts';
import { changesFor } from './changes.ts';
import { CONTACT, type Contact, LISTS } from './contact.ts';
import { dataOf, headline, remarksOf, valuesOf, wholeText } from './describe.ts';
import { edited } from './edit.ts';
import { HOW_TO_LIST, type Input } from './input.ts';

const NAMESAKES = 8;

interface Done {
  changed: Changed<Contact>;
  contact: Item<Contact>;
  said: string;
}

async function add(input: Input, context: ToolContext): Promise<Done> {
  const shelf = context.data.shelf(CONTACT);
  if (input.id?.trim() && (await shelf.get(input.id.trim())))
    throw new UsageError('That contact exists. To add to it, use update with keep set to true.');
  const name = input.name?.trim() || input.id?.trim();
  const twins = name ? await shelf.withTitle(name, NAMESAKES) : [];
  const same = twins.find(
    ({ state }) => edited(state.raw, changesFor({ ...input, name: '', keep: true, remove: [] }, state)) === state.raw,
  );
  if (same)
    return { changed: { id: same.id, before: same, after: same }, contact: same, said: 'This is there already.' };
  const changed = await addContact(context.data, changesFor({ ...input, name }, undefined), context);
  const remark = twins[0] ? ` An older contact has the same name: ${headline(twins[0])}.` : '';
  return { changed, contact: changed.after, said: `Added.${remark}` };
}

async function update(input: Input, context: ToolContext): Promise<Done> {
  const id = input.id?.trim();
  const found = await findItem(context.data.shelf(CONTACT), id || input.name, HOW_TO_LIST);
  const asked = id ? input : { ...input, name: undefined };
  const changed = await changeContact(context.data, found.id, ({ state }) => changesFor(asked, state), context);
  const { before = found, after = found } = changed;
  const lost = LISTS.flatMap((field) =>
    before.state[field].filter(({ value }) => !after.state[field].some((it) => it.value === value)),
  );
  const { note } = before.state;
  const gone = [valuesOf(lost), after.state.note.includes(note) ? '' : `the note "${oneLine(note, 300)}"`].filter(
    Boolean,
  );
  const said = `Updated.${gone.length > 0 ? ` No longer there: ${gone.join(', ')}.` : ''}`;
  return { changed, contact: after, said: before === after ? 'Nothing changed. To rename, give id and name.' : said };
}

async function remove(input: Input, context: ToolContext): Promise<Done> {
  const { email, phone, address, note, birthday, emails = [], phones = [], remove: parts = [] } = input;
  if ([email, phone, address, note, birthday, ...emails, ...phones, ...parts].some((it) => it?.trim()))
    throw new UsageError('Delete removes the whole contact, and takes only id. For one value, use update with remove.');
  const contact = await findItem(context.data.shelf(CONTACT), input.id?.trim() || input.name, HOW_TO_LIST);
  return {
    changed: await changeContact(context.data, contact.id, () => undefined, context),
    contact,
    said: 'Deleted.',
  };
}

export async function writeContact(input: Input, context: ToolContext): Promise<ToolResult> {
  const { data, signal } = context;
  const shelf = data.shelf(CONTACT);
  const earlier = await sync(CONTACTS, context, { when: 'stale', signal });
  const act = input.action === 'add' ? add : input.action === 'update' ? update : remove;
  const { changed, contact, said } = await act(input, context).catch((error: unknown) => {
    const isBare = error instanceof UsageError && !error.message.startsWith('Nothing was done');
    throw isBare ? new UsageError(`Nothing was done. ${error.message}`) : error;
  });
  const later = await sync(CONTACTS, context, { when: 'changed', signal });
  const book = (await booksOf(data)).find(({ id }) => id === contact.state.collection)?.state.name;
  return {
    text: joined(
      `${said}\nContact ${contact.id}, address book "${book}"\n${wholeText(contact.state)}`,
      remarksOf(earlier, later),
    ),
    data: dataOf(contact),
    changes: await changesOf(shelf, changed, wholeText),
    items: changed.after ? [refOf(shelf, contact)] : [],
  };
}
