import type { Notice } from '../../core/delivery.ts';
import type { User } from '../../core/user.ts';
import type { Services } from '../server/services.ts';

/** Takes notices to one destination outside the app. It may be called in any long-lived process. */
export interface Sender {
  /** Where this user's notices would go, in words for them. Undefined until that is set up. */
  address(services: Services, user: User): Promise<string | undefined>;
  /** One attempt. Throws `Undeliverable` where another would not help, and `TryLater` where it is told to wait. */
  send(services: Services, user: User, notice: Notice, signal: AbortSignal): Promise<void>;
}
