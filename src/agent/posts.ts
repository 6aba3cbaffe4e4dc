import type { Brief } from '../core/brief.ts';
import { type EventOf, eventsOf, type LoggedEvent, type Post } from '../core/event.ts';
import { JOB_LABEL } from '../core/job-label.ts';
import { lastTurns } from './history.ts';
import { untrusted } from './messages.ts';

const VERBS = { done: 'has finished', failed: 'has failed', cancelled: 'was cancelled' };

/** Whether the model has been told of the end of the job that `post` is about, or has seen it in a result. */
function isHeard({ id }: Post, events: readonly LoggedEvent[]): boolean {
  return events.some(
    (event) =>
      (event.type === 'nudge' && event.job === id) ||
      (event.type === 'call_finished' && event.data?.job_id === id && event.data.status !== 'running'),
  );
}

/** The end of a job does not wait for the next message. Only the post's first line goes, which is Quiver's own words. */
export function jobNudges(waiting: Post[], events: readonly LoggedEvent[]): EventOf<'nudge'>[] {
  return [...eventsOf(lastTurns(events, 1), 'post'), ...waiting]
    .filter((post) => post.label === JOB_LABEL && !isHeard(post, events))
    .map(({ id, text }) => ({ type: 'nudge', job: id, text: text.split('\n', 1).join() }));
}

/** What was posted since the last message. It travels with the next one, so that nothing already sent changes. */
export function postBriefs(events: readonly LoggedEvent[]): Brief[] {
  const news = eventsOf(lastTurns(events, 1), 'post').filter((post) => !isHeard(post, events));
  return news.map(({ label, title, outcome, text, items = [], marks, offer }) => {
    const said = `${title}\n${text}`;
    const saved = items.map(({ kind, id }) => ` It saved the ${kind} with id ${id}.`).join('');
    const heading = `${label} in the background ${VERBS[outcome]}, and the user has been shown this.${saved}`;
    return { text: `${heading}\n${marks?.includes('outside') ? untrusted(said) : said}`, items, tools: offer };
  });
}
