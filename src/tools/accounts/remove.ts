import { ADDRESS_BOOK, CALENDAR } from '../dav/resource.ts';
import { changeItem, deleteItem } from '../items/change.ts';
import { getItem } from '../items/find.ts';
import type { Reach } from './access.ts';
import { ACCOUNT } from './account.ts';

/** Its calendars and address books become Quiver's own, so that no change that was waiting to be sent is lost. */
export async function removeAccount(id: string, { data }: Reach): Promise<void> {
  await getItem(data.shelf(ACCOUNT), id);
  for (const shelf of [data.shelf(CALENDAR), data.shelf(ADDRESS_BOOK)]) {
    const synced: string[] = [];
    for await (const collection of shelf.all()) if (collection.state.remote?.account === id) synced.push(collection.id);
    for (const one of synced) {
      await changeItem(shelf, one, ({ state }) => ({
        state: { ...state, remote: undefined, readOnly: false, isDefault: false },
      }));
    }
  }
  await deleteItem(data.shelf(ACCOUNT), id);
}
