import type { Item, ItemKind, UserData } from '../../core/shelf.ts';
import type { Account } from '../accounts/account.ts';
import { changeItem, createItem } from '../items/change.ts';
import type { RemoteCollection } from './discover.ts';
import { ALL, ENTRY, FOLDER, type Folder, record } from './ledger.ts';
import { keyOf } from './request.ts';
import type { Collection, Resource, Synced } from './resource.ts';

export interface Linked {
  id: string;
  remote: RemoteCollection;
  folder: Folder;
  isNew: boolean;
}

/** While a collection was not linked, either side may have been emptied without the other being meant. */
async function lapse(data: UserData, items: ItemKind<Resource>, collection: string, at: string): Promise<void> {
  const entries = data.shelf(ENTRY);
  for (const { id, state } of await entries.list({ tag: collection, limit: ALL })) {
    const { item, etag, base, lapsed = { etag, base } } = state;
    const isHere = item && (await data.shelf(items).get(item))?.state.collection === collection;
    const url = new URL(new URL(state.url).pathname, at).href;
    await record(entries, id, isHere ? { collection, url, item, lapsed } : undefined);
  }
}

/** Makes a collection one that is only in Quiver, with all its items. */
export async function unlink(data: UserData, kind: ItemKind<Collection>, id: string): Promise<void> {
  await changeItem(data.shelf(kind), id, ({ state }) => ({ state: { ...state, remote: undefined, readOnly: false } }));
}

const isSamePlace = (a: string, b: string): boolean => new URL(a).origin === new URL(b).origin && keyOf(a) === keyOf(b);

/** The collection that was linked to this one before, as when an account is removed and added again. */
async function former(
  data: UserData,
  collections: Item<Collection>[],
  account: Account,
  url: string,
): Promise<Item<Collection> | undefined> {
  for (const collection of collections.filter(({ state }) => !state.remote)) {
    const was = (await data.shelf(FOLDER).get(collection.id))?.state;
    if (!was || keyOf(was.url) !== keyOf(url)) continue;
    if (was.account === account.id || (was.login === account.state.login && isSamePlace(was.url, url)))
      return collection;
  }
  return undefined;
}

/** Adds, renames and unlinks the account's collections to match `remotes`, which must be all of them. */
export async function linkCollections<State extends Resource>(
  data: UserData,
  { collections: kind, items }: Synced<State>,
  account: Account,
  remotes: RemoteCollection[],
): Promise<Linked[]> {
  const [shelf, folders] = [data.shelf(kind), data.shelf(FOLDER)];
  const isAt = ({ state }: Item<Collection>, { url }: RemoteCollection): boolean =>
    state.remote?.account === account.id && isSamePlace(state.remote.url, url);
  for (const it of await shelf.list({ limit: ALL }))
    if (it.state.remote?.account === account.id && !remotes.some((remote) => isAt(it, remote)))
      await unlink(data, kind, it.id);

  const linked: Linked[] = [];
  for (const remote of remotes) {
    const { url, name, color, readOnly } = remote;
    const collections = await shelf.list({ limit: ALL });
    const present = collections.find((it) => isAt(it, remote));
    const place = { remote: { account: account.id, url }, readOnly };
    const { id } =
      present ??
      (await former(data, collections, account, url)) ??
      (await createItem(shelf, { state: { name, color, ...place, isDefault: false } }));
    const was = present && (await folders.get(id))?.state;
    const folder = { ...was, account: account.id, login: account.state.login, url, name, color };
    if (!present) {
      await lapse(data, items, id, url);
      await record(folders, id, folder);
    }
    // A name or colour chosen here stands until the server's changes.
    await changeItem(shelf, id, ({ state }) => ({
      state: { ...state, ...place, ...(was?.name !== name && { name }), ...(was?.color !== color && { color }) },
    }));
    if (was?.name !== name || was.color !== color) await record(folders, id, folder);
    linked.push({ id, remote, folder, isNew: !present });
  }
  return linked;
}
