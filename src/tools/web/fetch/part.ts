import { QuiverError } from '../../../core/errors.ts';
import { count, head } from '../../../core/text.ts';

/** As much of `text` from `offset` as fits in `room`, ending between lines or words where it can. */
export function partOf(text: string, offset: number, room: number): { shown: string; next?: number } {
  if (offset > 0 && offset >= text.length)
    throw new QuiverError(`offset ${offset} is past the end: there are ${count(text.length)} characters.`);
  if (text.length - offset <= room) return { shown: text.slice(offset) };
  const most = head(text.slice(offset), room);
  const end = ['\n', ' ', ','].map((mark) => most.lastIndexOf(mark) + 1).find((at) => at > room / 2) ?? most.length;
  return { shown: most.slice(0, end), next: offset + end };
}
