import * as z from 'zod';
import { Fields } from '../../../tools/contacts/contact.ts';
import { MAX_FILE_BYTES } from '../../../tools/contacts/limits.ts';
import { type RouteTable, wholeNumber } from './route.ts';

const Contact = Fields.extend({
  id: z.string(),
  revision: z.number(),
  book: z.string(),
  photo: z.string().optional().describe('A data URL.'),
}).meta({ id: 'Contact' });
export type Contact = z.infer<typeof Contact>;

const Listed = z.object({ id: z.string(), name: z.string(), organization: z.string(), detail: z.string() });

const Book = z.object({ id: z.string(), name: z.string(), synced: z.boolean(), readOnly: z.boolean() });

const Changes = z.strictObject({ ...Fields.shape, book: z.string().max(1000) }).partial();

const own = { access: 'user', family: 'contacts' } as const;
const maxBytes = 2_000_000;

export const contactRoutes = {
  'GET /api/contacts': {
    ...own,
    summary: 'List your contacts by name, or search them',
    query: z.object({
      q: z.string().max(2000).optional(),
      limit: wholeNumber(1, 200).default(100),
      offset: wholeNumber(0, 1_000_000).default(0),
    }),
    response: z.object({ contacts: z.array(Listed), more: z.boolean(), total: z.number() }),
  },
  'GET /api/contacts/books': {
    ...own,
    summary: 'Your address books; new contacts go to the first',
    response: z.object({ books: z.array(Book) }),
  },
  'PUT /api/contacts/books/default': {
    ...own,
    summary: 'Choose the address book for new contacts',
    body: z.strictObject({ book: z.string().min(1).max(1000) }),
  },
  'POST /api/contacts/sync': {
    ...own,
    summary: 'Sync your address books; each conflict is reported once',
    body: z.strictObject({ now: z.boolean().optional().describe('Even if a sync has just been made.') }),
    response: z.object({ problems: z.array(z.string()), conflicts: z.array(z.string()) }),
  },
  'POST /api/contacts': { ...own, summary: 'Add a contact', body: Changes, maxBytes, response: Contact },
  'POST /api/contacts/import': {
    ...own,
    summary: 'Import a vCard file',
    upload: true,
    maxBytes: MAX_FILE_BYTES,
    response: z.object({
      imported: z.number(),
      known: z.number().describe('How many were here already.'),
      skipped: z.array(z.string()).describe('Why each of the others was not imported.'),
    }),
  },
  'GET /api/contacts/{id}': { ...own, summary: 'Read a contact', response: Contact },
  'PATCH /api/contacts/{id}': {
    ...own,
    summary: 'Change or move a contact; 409 if it is no longer at `revision`',
    body: Changes.extend({ revision: z.int() }),
    maxBytes,
    response: Contact,
  },
  'DELETE /api/contacts/{id}': { ...own, summary: 'Delete a contact for good' },
} satisfies RouteTable;
