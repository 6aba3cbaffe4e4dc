import type { Shelf, UserData } from '../../core/shelf.ts';
import type { Entry } from './ledger.ts';
import type { Link } from './request.ts';
import type { Resource, Synced } from './resource.ts';

/** One sync of one account. */
export interface Pass<State extends Resource> {
  what: Synced<State>;
  data: UserData;
  items: Shelf<State>;
  entries: Shelf<Entry>;
  link: Link;
  problems: string[];
  /** The items that it has written, or linked to a resource. */
  touched: Set<string>;
  /** The id of the item in a collection that has this UID and no resource yet. It is given once. */
  claim(collection: string, uid: string): Promise<string | undefined>;
}
