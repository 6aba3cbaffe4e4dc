import { unfolded } from '../core/delegated.ts';
import type { SessionEvent } from '../core/event.ts';

/** The ids of the drafts of mail that these events wrote or changed. A surface shows each with Send, Edit and Discard. */
export function draftsWritten(events: readonly SessionEvent[]): string[] {
  const ids = unfolded(events).flatMap((event) =>
    event.type === 'call_finished' && event.changes?.some(({ id }) => id === event.data?.draft_id)
      ? event.data?.draft_id
      : [],
  );
  return [...new Set(ids.filter((id) => typeof id === 'string'))];
}
