import * as z from 'zod';
import { Destination } from '../../core/delivery.ts';
import { UsageError } from '../../core/errors.ts';
import type { ItemKind } from '../../core/shelf.ts';
import { count, head, oneLine } from '../../core/text.ts';
import { MAX_LABEL_CHARS, MAX_LABELS, MAX_NOTE_CHARS, MAX_TITLE_CHARS } from './limits.ts';
import { linesOf } from './lines.ts';

/** A stored format. */
const Note = z.object({
  title: z.string(),
  /** Markdown. */
  content: z.string(),
  labels: z.array(z.string()),
  pinned: z.boolean(),
  /** In UTC. */
  remindAt: z.string().optional(),
  /** Where `remindAt` was set from, unless that is the app. It is not exported. */
  remindTo: Destination.optional(),
  /** Front matter of an imported file that means nothing to Quiver, as YAML, kept for an export. */
  properties: z.string().optional(),
  /** The fingerprint that it had when it was imported, so that its file is still known after an edit. */
  importedAs: z.string().optional(),
});
export type Note = z.infer<typeof Note>;

export const EMPTY_NOTE: Note = { title: '', content: '', labels: [], pinned: false };

/** A new time goes to where it was asked for. */
export const withReminder = (note: Note, at: string | undefined, to: Destination): Note =>
  at === note.remindAt ? note : { ...note, remindAt: at, remindTo: at && to !== 'app' ? to : undefined };

/** A note with no title goes by its first line. */
export function titleOf({ title, content }: Note): string {
  if (title.trim()) return title;
  const [first] = linesOf(head(content.trimStart(), 200));
  return oneLine(first?.text.replace(/^#+ /, '') ?? '', 80) || 'Untitled';
}

const tidy = (label: string): string =>
  label
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/^[# ]+/, '')
    .trim();

/** Labels are the same whatever their letter case. */
export const labelKey = (label: string): string => tidy(label).normalize().toLowerCase();

export const NOTE: ItemKind<Note> = {
  name: 'note',
  State: Note,
  title: titleOf,
  text: ({ title, content, labels }) => [title, content, ...labels].join('\n'),
  tags: ({ labels }) => labels.map(labelKey),
  pinned: ({ pinned }) => pinned,
  dueAt: ({ remindAt }) => remindAt,
};

/** The note as it may be stored, with each label once. */
export function checked(note: Note): Note {
  const labels = new Map<string, string>();
  for (const label of note.labels.map(tidy))
    if (label && !labels.has(labelKey(label))) labels.set(labelKey(label), label);
  const limit = (size: number, most: number, what: string): void => {
    if (size > most) throw new UsageError(`A note can have at most ${count(most)} ${what}, not ${count(size)}.`);
  };
  limit(note.title.length, MAX_TITLE_CHARS, 'characters in its title');
  limit(note.content.length, MAX_NOTE_CHARS, 'characters');
  limit(labels.size, MAX_LABELS, 'labels');
  for (const label of labels.values()) limit(label.length, MAX_LABEL_CHARS, 'characters in a label');
  return { ...note, labels: [...labels.values()] };
}
