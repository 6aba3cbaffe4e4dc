import { inert } from '../../core/inert.ts';
import type { UserData } from '../../core/shelf.ts';
import { count, oneLine, plural } from '../../core/text.ts';
import { formatTime } from '../../tools/time/format.ts';
import { markRead, NOTICES, UNREAD } from '../delivery/notices.ts';
import { note, paint, tell } from './terminal/screen.ts';

const SHOWN = 10;

/** Those that it shows are then read. */
export async function showUnreadNotices(data: UserData): Promise<void> {
  const shelf = data.shelf(NOTICES);
  const [total, latest] = [await shelf.count(UNREAD), await shelf.list({ tag: UNREAD, limit: SHOWN })];
  if (total === 0) return;
  note(`${plural(total, 'unread notice')}${total > SHOWN ? `, of which the latest ${count(SHOWN)}` : ''}:`);
  for (const { createdAt, state } of latest.toReversed()) {
    const { title, text, sessionId } = state.notice;
    const facts = [formatTime(createdAt, data.timeZone), ...(sessionId ? [`session ${sessionId}`] : [])];
    tell(`${paint('bold', inert(oneLine(title, 100)))} ${paint('dim', `· ${facts.join(' · ')}`)}`);
    if (text.trim()) tell(`  ${inert(oneLine(text, 400))}`);
  }
  tell('');
  await markRead(data, latest);
}
