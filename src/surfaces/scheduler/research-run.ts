import { setTimeout as sleep } from 'node:timers/promises';
import { CANCELLED } from '../../core/background.ts';
import { Conflict } from '../../core/errors.ts';
import { eventsOf, type Post } from '../../core/event.ts';
import { oneLine } from '../../core/text.ts';
import type { Result, Running } from './order.ts';
import { previousOf } from './previous.ts';
import { logOrigin } from './session.ts';

const POLL_MS = 500;

async function postOf({ own, id }: Running): Promise<Post | undefined> {
  const [waiting] = await own.posts.waiting(id);
  return waiting ?? eventsOf(await own.sessions.events(id, { types: ['post'] }), 'post')[0];
}

async function start(run: Running): Promise<void> {
  const { prompt, inheritance } = run.task.state;
  await logOrigin(run, prompt, inheritance.marks);
  const last = await previousOf(run);
  // Taking on a private mark would keep the research from searching, as it has nobody to ask.
  const previous = last?.private && !inheritance.marks.private ? undefined : last?.text;
  const call = { name: 'trigger_research', arguments: { topic: prompt, ...(previous && { previous }) } };
  await run.own.background
    .start({ parent: run.id, label: 'Research', title: oneLine(prompt, 200), call, inheritance })
    .catch((error: unknown) => {
      // The user has as much in the background as they may, so this waits for a place.
      if (!(error instanceof Conflict)) throw error;
    });
}

/** Has the research done as background work, which posts to the run's session. Undefined if it was cancelled. */
export async function runResearchTask(run: Running): Promise<Result | undefined> {
  const { own, id, stopped, draining } = run;
  for (; ; await sleep(POLL_MS, undefined, { signal: draining })) {
    // Work ends and posts in one step, so in this order no moment shows neither.
    const [going] = await own.background.list(id);
    const post = await postOf(run);
    if (post) return post.outcome === 'cancelled' ? undefined : { outcome: post.outcome, output: post.text };
    if (stopped.aborted || !(await own.sessions.exists(id))) {
      if (going) await own.background.end(going.id, CANCELLED);
      return undefined;
    }
    if (!going) await start(run);
    // Background work has a limit of its own, and takes no turns.
    run.seat.leave();
  }
}
