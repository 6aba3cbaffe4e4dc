import type { Notice } from '../../core/delivery.ts';
import type { Reminding } from '../../core/reminder.ts';
import { head, joined, oneLine } from '../../core/text.ts';
import { formatTime } from '../time/format.ts';
import { NOTE, type Note, titleOf } from './note.ts';

const QUOTED_CHARS = 2000;
const DAY_MS = 86_400_000;

export const NOTE_REMINDERS: Reminding<Note> = {
  kind: NOTE,
  isSilent: ({ state: { remindAt } }, from) => !remindAt || Date.parse(remindAt) <= from,
  destinationOf: async ({ state }) => state.remindTo ?? 'app',
  ringsOf({ id, state }, from, to, home) {
    const { remindAt, importedAs, content } = state;
    if (!remindAt) return [];
    const [at, title] = [Date.parse(remindAt), oneLine(titleOf(state), 200)];
    // One that came from a file may have been dealt with long before it was imported.
    if (at <= (importedAs ? Math.max(from, to - 2 * DAY_MS) : from) || at > to) return [];
    const notice = (): Notice => ({
      key: `reminder ${id} ${at}`,
      kind: 'reminder',
      title,
      text: joined(
        content.length > QUOTED_CHARS ? `${head(content, QUOTED_CHARS)}…` : content,
        `Reminder for ${formatTime(remindAt, home)}.`,
      ),
      item: { kind: NOTE.name, id, title },
    });
    return [{ at, notice }];
  },
};
