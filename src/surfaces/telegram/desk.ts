import { messageOf, QuiverError, rethrowForApp } from '../../core/errors.ts';
import type { User } from '../../core/user.ts';
import type { Services } from '../server/services.ts';
import { BotError } from './bot.ts';
import { type Line, say } from './line.ts';
import { plain } from './spans.ts';

/** A paired chat, and whom it is served as. */
export interface Desk {
  services: Services;
  user: User;
  line: Line;
}

export const tell = ({ line }: Desk, text: string): Promise<unknown> => say(line, [plain(text)]);

export function logFailure({ services, line }: Desk, error: unknown): void {
  if (!line.signal.aborted) services.log.warn({ error: services.redactor().all(messageOf(error)) }, 'telegram failed');
}

/** Tells the chat why what it asked for was not done. It never rejects. */
export async function explain(desk: Desk, error: unknown): Promise<void> {
  if (desk.line.signal.aborted) return;
  const isExpected = error instanceof QuiverError;
  if (!isExpected || error instanceof BotError) logFailure(desk, error);
  const reason = isExpected
    ? await Promise.reject(error).catch(rethrowForApp).catch(messageOf)
    : "Something went wrong. Quiver's log has the cause.";
  await tell(desk, desk.services.redactor().all(reason)).catch((cause: unknown) => logFailure(desk, cause));
}
