import type { Brief } from '../core/brief.ts';
import { eventsOf, type LoggedEvent } from '../core/event.ts';
import { lastTurns } from './history.ts';
import { untrusted } from './messages.ts';

const VERBS = { done: 'has finished', failed: 'has failed', cancelled: 'was cancelled' };

/** What was posted since the last message. It travels with the next one, so that nothing already sent changes. */
export function postBriefs(events: readonly LoggedEvent[]): Brief[] {
  return eventsOf(lastTurns(events, 1), 'post').map(({ label, title, outcome, text, items = [], marks, offer }) => {
    const said = `${title}\n${text}`;
    const saved = items.map(({ kind, id }) => ` It saved the ${kind} with id ${id}.`).join('');
    const heading = `${label} in the background ${VERBS[outcome]}, and the user has been shown this.${saved}`;
    return { text: `${heading}\n${marks?.includes('outside') ? untrusted(said) : said}`, items, tools: offer };
  });
}
