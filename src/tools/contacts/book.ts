/** The address books, and the changes that both the tool and the page make. */
import { NotFound, UsageError } from '../../core/errors.ts';
import type { Item, UserData } from '../../core/shelf.ts';
import { folded, oneLine } from '../../core/text.ts';
import { ADDRESS_BOOK, type Collection, type Synced } from '../dav/resource.ts';
import { type Actor, type Changed, changeItem, createItem } from '../items/change.ts';
import { stateOf } from './card.ts';
import { CONTACT, type Contact, type Fields, PERSON } from './contact.ts';
import { conflictCopy, edited } from './edit.ts';

const MAX_BOOKS = 1000;
const LOCAL: Item<Collection> = {
  id: 'local',
  state: { name: 'Quiver', readOnly: false, isDefault: false },
  revision: 0,
  createdAt: '',
  updatedAt: '',
};

export const CONTACTS: Synced<Contact> = {
  protocol: 'carddav',
  collections: ADDRESS_BOOK,
  items: CONTACT,
  stateOf,
  conflictCopy,
};

/** The first is where new contacts go: the one chosen, or else a synced one, or else the local one, which is always there. */
export async function booksOf(data: UserData): Promise<[Item<Collection>, ...Item<Collection>[]]> {
  const stored = await data.shelf(ADDRESS_BOOK).list({ limit: MAX_BOOKS });
  const rank = ({ state }: Item<Collection>): number =>
    state.readOnly ? 3 : state.isDefault ? 0 : state.remote ? 1 : 2;
  const all = stored.some(({ id }) => id === LOCAL.id) ? stored : [LOCAL, ...stored];
  const [first = LOCAL, ...others] = all.sort((a, b) => rank(a) - rank(b) || a.createdAt.localeCompare(b.createdAt));
  return [first, ...others];
}

function writable(book: Item<Collection> | undefined): void {
  if (book?.state.readOnly) throw new UsageError(`The address book "${book.state.name}" is read-only.`);
}

/** The id of the book with this id or name, or else of the default one, ready to be written to. */
export async function openBook(data: UserData, named = ''): Promise<string> {
  const books = await booksOf(data);
  const wanted = folded(named);
  const [book, another] = wanted
    ? books.filter(({ id, state }) => id === wanted || folded(state.name) === wanted)
    : [books[0]];
  const choices = books.map(({ id, state }) => `"${state.name}" (id ${id})`).join(', ');
  if (!book) throw new NotFound(`There is no address book "${oneLine(named, 80)}". There are: ${choices}.`);
  if (another) throw new UsageError(`Several address books have that name. Give an id: ${choices}.`);
  writable(book);
  if (book === LOCAL) await data.shelf(ADDRESS_BOOK).write(LOCAL.id, { revision: undefined, state: LOCAL.state });
  return book.id;
}

export async function chooseDefault(data: UserData, named: string): Promise<void> {
  const chosen = await openBook(data, named);
  const shelf = data.shelf(ADDRESS_BOOK);
  for (const { id } of await shelf.list({ limit: MAX_BOOKS }))
    await changeItem(shelf, id, ({ state }) => ({ state: { ...state, isDefault: id === chosen } }));
}

/** By name, or with `words` the best first. */
export async function browse(
  data: UserData,
  { words, limit, offset }: { words?: string; limit: number; offset: number },
): Promise<{ contacts: Item<Contact>[]; more: boolean }> {
  const shelf = data.shelf(CONTACT);
  const found = words?.trim()
    ? (await shelf.search(words, { tag: PERSON, limit: offset + limit + 1 })).slice(offset)
    : await shelf.list({ tag: PERSON, byTitle: true, limit: limit + 1, offset });
  return { contacts: found.slice(0, limit), more: found.length > limit };
}

export type Changes = Partial<Fields> & { book?: string };

export async function addContact(
  data: UserData,
  { book, ...fields }: Changes,
  actor?: Actor,
): Promise<Changed<Contact> & { after: Item<Contact> }> {
  return createItem(
    data.shelf(CONTACT),
    { state: stateOf(edited(undefined, fields), await openBook(data, book)) },
    actor,
  );
}

/** `change` gives undefined to delete the contact. */
export function changeContact(
  data: UserData,
  id: string,
  change: (contact: Item<Contact>) => Changes | undefined,
  actor?: Actor,
): Promise<Changed<Contact>> {
  async function edit(contact: Item<Contact>): Promise<{ state: Contact | undefined }> {
    const { raw, collection } = contact.state;
    writable(await data.shelf(ADDRESS_BOOK).get(collection));
    const changes = change(contact);
    return {
      state: changes && stateOf(edited(raw, changes), changes.book ? await openBook(data, changes.book) : collection),
    };
  }
  return changeItem(data.shelf(CONTACT), id, edit, actor);
}
