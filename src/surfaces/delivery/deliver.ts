import type { Destination, Notice } from '../../core/delivery.ts';
import type { User } from '../../core/user.ts';
import type { Services } from '../server/services.ts';
import { NOTICES, NOTICES_KEPT, noticeOutbox } from './notices.ts';
import { idOfKey } from './outbox.ts';
import { prune } from './work-outbox.ts';

/**
 * Stores a notice, once for its key, for the app and for its destination. It does not wait for the sending, which
 * any process with `deliveryDuty` does. After a crash it is safe to call again.
 */
export async function deliver(
  services: Pick<Services, 'store'>,
  user: Pick<User, 'id'>,
  notice: Notice,
  destination: Destination,
): Promise<void> {
  const data = services.store.of(user.id).data(undefined);
  const shelf = data.shelf(NOTICES);
  await shelf.write(idOfKey(notice.key), { revision: undefined, state: { notice, destination, read: false } });
  if (destination !== 'app') await noticeOutbox.add(data, notice.key, { notice, destination });
  await prune(shelf, undefined, NOTICES_KEPT);
}
