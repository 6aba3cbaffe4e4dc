import * as z from 'zod';
import { MAX_LABELS, MAX_NOTE_BYTES } from '../../../tools/notes/limits.ts';
import { type RouteTable, wholeNumber } from './route.ts';

const Note = z
  .object({
    id: z.string(),
    revision: z.number(),
    title: z.string(),
    content: z.string().describe('Markdown. Lines such as `- [ ] milk` are checklist items.'),
    labels: z.array(z.string()),
    pinned: z.boolean(),
    reminder: z
      .object({ at: z.string(), wall: z.string().describe('The same time in `timeZone`, as `2026-09-18T14:00`.') })
      .nullable(),
    createdAt: z.string(),
    updatedAt: z.string(),
  })
  .meta({ id: 'Note' });
export type Note = z.infer<typeof Note>;

const Listed = Note.extend({
  content: z.string().describe('Only the first lines, where `cut` is true.'),
  cut: z.boolean(),
  excerpt: z.string().optional().describe('Where the words were found.'),
});
export type ListedNote = z.infer<typeof Listed>;

const Fields = z
  .strictObject({
    title: z.string(),
    content: z.string(),
    labels: z.array(z.string()).max(MAX_LABELS),
    pinned: z.boolean(),
    remindAt: z
      .string()
      .nullable()
      .describe('ISO or plain English. With no offset it is in your zone. Null clears it.'),
  })
  .partial();

const own = { access: 'user', family: 'notes' } as const;
/** JSON can take six bytes for a character. */
const maxBytes = 2 * MAX_NOTE_BYTES;

export const noteRoutes = {
  'GET /api/notes': {
    ...own,
    summary: 'List your notes, pinned first, or search them',
    query: z.object({
      q: z.string().max(2000).optional(),
      label: z.string().max(2000).optional(),
      reminders: z.enum(['true', 'false']).optional().describe('Only those with a reminder, soonest first.'),
      limit: wholeNumber(1, 200).default(50),
      offset: wholeNumber(0, 1_000_000).default(0),
    }),
    response: z.object({ notes: z.array(Listed), more: z.boolean() }),
  },
  'GET /api/notes/overview': {
    ...own,
    summary: 'Your labels, your time zone, and the reminders that are overdue or due today',
    response: z.object({
      labels: z.array(z.object({ label: z.string(), count: z.number() })),
      timeZone: z.string(),
      due: z.array(Listed.extend({ name: z.string(), overdue: z.boolean() })).describe('The 50 earliest.'),
    }),
  },
  'POST /api/notes': { ...own, summary: 'Create a note', body: Fields, maxBytes, response: Note },
  'POST /api/notes/import': {
    ...own,
    summary: 'Import a Markdown or text file as a note',
    query: z.object({ name: z.string().min(1).max(1000) }),
    upload: true,
    maxBytes: MAX_NOTE_BYTES,
    response: z.object({ skipped: z.string().nullable().describe('Why it was not imported.') }),
  },
  'GET /api/notes/{id}': { ...own, summary: 'Read a note', response: Note },
  'PATCH /api/notes/{id}': {
    ...own,
    summary: 'Change a note; 409 if it is no longer at `revision`',
    body: Fields.extend({ revision: z.int() }),
    maxBytes,
    response: Note,
  },
  'POST /api/notes/{id}/tick': {
    ...own,
    summary: 'Tick or untick a checklist item; 409 if that line no longer has that text',
    body: z.strictObject({ line: z.int().min(1), text: z.string(), done: z.boolean() }),
    response: Note,
  },
  'DELETE /api/notes/{id}': { ...own, summary: 'Delete a note for good' },
} satisfies RouteTable;
