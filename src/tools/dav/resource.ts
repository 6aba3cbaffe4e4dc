import * as z from 'zod';
import type { ItemKind } from '../../core/shelf.ts';

/** A calendar or an address book. A stored format. */
const Collection = z.object({
  name: z.string(),
  /** `#rrggbb`. */
  color: z.string().optional(),
  /** Absent for one that is only in Quiver. `account` is an id. */
  remote: z.object({ account: z.string(), url: z.string() }).optional(),
  readOnly: z.boolean(),
  /** The user has chosen it for what is new. */
  isDefault: z.boolean(),
});
export type Collection = z.infer<typeof Collection>;

const collectionKind = (name: string): ItemKind<Collection> => ({
  name,
  State: Collection,
  title: (it) => it.name,
  text: (it) => it.name,
});

export const CALENDAR = collectionKind('calendar');
export const ADDRESS_BOOK = collectionKind('address book');

/**
 * What the state of an event or a contact has at least. `raw` is the whole iCalendar or vCard object and is the truth:
 * all else in the state is worked out from it. Code that edits items knows nothing of syncing, which tells what has changed by itself.
 */
export const Resource = z.object({ collection: z.string(), uid: z.string(), raw: z.string() });
export type Resource = z.infer<typeof Resource>;

/** What syncing needs to know of events, or of contacts. */
export interface Synced<State extends Resource> {
  protocol: 'caldav' | 'carddav';
  collections: ItemKind<Collection>;
  items: ItemKind<State>;
  /** Throws a `QuiverError` for text that cannot be read. */
  stateOf(raw: string, collection: string): State;
  /** `raw` as an object of its own, with a new UID and a title that marks it as the other side of a conflict. */
  conflictCopy(raw: string): string;
}
