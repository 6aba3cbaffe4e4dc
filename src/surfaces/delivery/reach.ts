import { outsideFor } from '../../app/outside.ts';
import type { User } from '../../core/user.ts';
import type { Reach } from '../../tools/accounts/access.ts';
import type { Services } from '../server/services.ts';

/** A user's data and accounts, without the cost of a whole app or a workspace. */
export function reachOf({ store, config }: Services, user: User): Reach {
  const current = config();
  return {
    data: store.of(user.id).data(user.timezone ?? current.timezone),
    outside: outsideFor(store, user, current, 'scheduler'),
  };
}
