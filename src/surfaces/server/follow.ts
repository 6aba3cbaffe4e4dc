import type { UserJobs } from '../../app/shell-jobs.ts';
import type { Bus } from '../../core/bus.ts';
import type { LiveEvent } from '../../core/event.ts';
import type { UserStore } from '../../store/index.ts';
import { entriesOf, type SessionState } from './entry.ts';

/** A terminal's run is on no bus of this process, so the log is also looked at this often. */
const POLL_MS = 2000;

async function stateOf(own: UserStore, sessionId: string, jobs?: UserJobs): Promise<SessionState | undefined> {
  const running = jobs?.running(sessionId) ?? [];
  await jobs?.report(sessionId);
  const [session, entries] = [await own.sessions.get(sessionId), await entriesOf(own, sessionId)];
  const pending = entries.flatMap(({ id, message }) =>
    message ? { id, text: message.text, attachments: message.attachments.map(({ name }) => name) } : [],
  );
  const [background, posts] = [await own.background.list(sessionId), await own.posts.waiting(sessionId)];
  return session && { type: 'state', status: session.status, pending, background: [...background, ...running], posts };
}

/** Deltas that wait for a slow reader are joined, so they take no more room than their text. */
function enqueue(queue: LiveEvent[], event: LiveEvent): void {
  const last = queue.at(-1);
  if (last?.type === 'delta' && event.type === 'delta' && last.kind === event.kind && last.after === event.after) {
    queue[queue.length - 1] = event.kind === 'notice' ? event : { ...event, text: last.text + event.text };
  } else {
    queue.push(event);
  }
}

/**
 * Every event after `after`, once each and in order, with the deltas of the reply that is being written, and the state
 * whenever it changes. The log is the truth and the bus only saves reading it. Ends when the session is deleted.
 */
export async function* follow(
  bus: Bus,
  own: UserStore,
  { sessionId, after, signal, jobs }: { sessionId: string; after: number; signal: AbortSignal; jobs?: UserJobs },
): AsyncGenerator<LiveEvent | SessionState> {
  const queue: LiveEvent[] = [];
  let [sent, stale, shown] = [after, true, ''];
  let wake = (): void => undefined;
  const lookAgain = (): void => {
    stale = true;
    wake();
  };
  const subscriptions = [
    bus.signals.subscribe(sessionId, lookAgain),
    bus.events.subscribe(sessionId, (event) => {
      enqueue(queue, event);
      wake();
    }),
  ];
  const timer = setInterval(lookAgain, POLL_MS);
  signal.addEventListener('abort', lookAgain);
  try {
    // After an abort the log is read once more, so that a shutdown shows the end of each run that it waited for.
    for (let last = false; !last; ) {
      if (stale) {
        [stale, last] = [false, signal.aborted];
        // Read before the events and sent after them, so that "idle" never comes before the end of a run.
        const state = await stateOf(own, sessionId, jobs);
        if (!state) return;
        for (const event of await own.sessions.events(sessionId, { after: sent })) {
          sent = event.seq;
          yield event;
        }
        if (JSON.stringify(state) !== shown) yield state;
        shown = JSON.stringify(state);
        continue;
      }
      const event = queue.shift();
      if (!event) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      } else if (event.type === 'delta') {
        if (event.kind === 'notice' || event.after === sent) yield event;
      } else {
        stale ||= event.seq > sent + 1 || event.type === 'question' || event.type === 'answer';
        if (event.seq !== sent + 1) continue;
        sent = event.seq;
        yield event;
      }
    }
  } finally {
    clearInterval(timer);
    signal.removeEventListener('abort', lookAgain);
    for (const unsubscribe of subscriptions) unsubscribe();
  }
}
