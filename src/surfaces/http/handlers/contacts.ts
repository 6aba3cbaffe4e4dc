import { Conflict } from '../../../core/errors.ts';
import type { Item } from '../../../core/shelf.ts';
import { oneLine } from '../../../core/text.ts';
import type { Reach } from '../../../tools/accounts/access.ts';
import { addContact, booksOf, browse, CONTACTS, changeContact, chooseDefault } from '../../../tools/contacts/book.ts';
import { photoOf } from '../../../tools/contacts/card.ts';
import { CONTACT, Fields, nameOf, PERSON, type Contact as State } from '../../../tools/contacts/contact.ts';
import { importContacts } from '../../../tools/contacts/transfer.ts';
import { sync } from '../../../tools/dav/sync.ts';
import { getItem } from '../../../tools/items/find.ts';
import type { Contact, contactRoutes } from '../api/contacts.ts';
import type { Handlers } from '../handler.ts';

function shown({ id, revision, state }: Item<State>): Contact {
  return { id, revision, book: state.collection, photo: photoOf(state.raw), ...Fields.parse(state) };
}

/** What goes wrong is told by the route for syncing. */
const send = (reach: Reach): Promise<unknown> => sync(CONTACTS, reach, { when: 'changed', quiet: true });

export const contactHandlers: Handlers<keyof typeof contactRoutes> = {
  async 'GET /api/contacts'({ data, query: { q, ...page } }) {
    const { contacts, more } = await browse(data, { ...page, words: q });
    const listed = contacts.map(({ id, state }) => {
      const name = nameOf(state);
      const other = (text: string): string => (text === name ? '' : oneLine(text, 200));
      const detail = [...state.emails, ...state.phones].map(({ value }) => other(value)).find(Boolean) ?? '';
      return { id, name: oneLine(name, 200), organization: other(state.organization), detail };
    });
    return { contacts: listed, more, total: await data.shelf(CONTACT).count(PERSON) };
  },
  'GET /api/contacts/books': async ({ data }) => ({
    books: (await booksOf(data)).map(({ id, state }) => ({
      id,
      name: state.name,
      readOnly: state.readOnly,
      synced: !!state.remote,
    })),
  }),
  'PUT /api/contacts/books/default': ({ data, body }) => chooseDefault(data, body.book),
  'POST /api/contacts/sync': ({ data, outside, body }) =>
    sync(CONTACTS, { data, outside }, { when: body.now ? 'now' : 'stale' }),
  async 'POST /api/contacts'({ data, outside, body }) {
    const { after } = await addContact(data, body);
    await send({ data, outside });
    return shown(after);
  },
  async 'POST /api/contacts/import'({ data, outside, context }) {
    const content = new Uint8Array(await context.req.arrayBuffer());
    const { imported, known, skipped } = await importContacts(data, [{ path: 'upload.vcf', content }]);
    await send({ data, outside });
    return { imported: imported.length, known, skipped: skipped.map(({ why }) => why) };
  },
  'GET /api/contacts/{id}': async ({ data, params }) => shown(await getItem(data.shelf(CONTACT), params.id)),
  async 'PATCH /api/contacts/{id}'({ data, outside, params, body: { revision, ...changes } }) {
    await changeContact(data, params.id, (contact) => {
      if (contact.revision !== revision)
        throw new Conflict('This contact has been changed elsewhere since you opened it.');
      return changes;
    });
    await send({ data, outside });
    return shown(await getItem(data.shelf(CONTACT), params.id));
  },
  async 'DELETE /api/contacts/{id}'({ data, outside, params }) {
    await changeContact(data, params.id, () => undefined);
    await send({ data, outside });
  },
};
