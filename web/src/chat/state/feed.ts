import type { LoggedEvent } from '../../../../src/core/event.ts';
import type { State, StreamEvent } from '../../../../src/surfaces/http/api/sessions.ts';
import { api } from '../../api/client.ts';
import { createStore, type Store } from '../../ui/store.ts';
import { follow } from './stream.ts';
import { type Turn, turnsOf } from './turns.ts';

export interface Log {
  loaded: boolean;
  error?: unknown;
  turns: Turn[];
  /** Whether there are earlier turns to load. */
  more: boolean;
  /** Undefined until the stream has said. */
  state?: State;
  reconnecting: boolean;
}

/** The reply so far, and what the server says that it is doing. */
export interface Live {
  text: string;
  reasoning: string;
  notice: string;
}

interface Listener {
  onEvent(event: LoggedEvent | State): void;
  onLost(): void;
}

export interface Feed {
  log: Store<Log>;
  /** Apart from `log`, so that a delta renders only the reply that it belongs to. */
  live: Store<Live>;
  /** Loads the latest turns, then follows the session until `signal` aborts. */
  open(listener: Listener, signal: AbortSignal): Promise<void>;
  loadEarlier(): Promise<void>;
}

const SILENT: Live = { text: '', reasoning: '', notice: '' };

export function createFeed(id: string): Feed {
  const log = createStore<Log>({ loaded: false, turns: [], more: false, reconnecting: false });
  const live = createStore(SILENT);
  let events: LoggedEvent[] = [];
  let standing: LoggedEvent[] = [];
  let reply = SILENT;
  let changes: Partial<Log> | undefined;
  let scheduled = false;
  const lastSeq = (): number => events.at(-1)?.seq ?? 0;

  function publish(): void {
    scheduled = false;
    if (changes) log.set({ ...log.get(), ...changes, turns: turnsOf(events, standing, log.get().turns) });
    changes = undefined;
    live.set(reply);
  }

  /** However fast events come, the page renders once a frame. */
  function update(fields?: Partial<Log>): void {
    if (fields) changes = { ...changes, ...fields };
    if (!scheduled) requestAnimationFrame(publish);
    scheduled = true;
  }

  function receive(event: StreamEvent, listener: Listener): void {
    if (event.type === 'delta') {
      if (event.after < lastSeq()) return;
      if (event.kind === 'retract') reply = SILENT;
      else if (event.kind === 'notice') reply = { ...reply, notice: event.text };
      else reply = { ...reply, notice: '', [event.kind]: reply[event.kind] + event.text };
      update();
    } else if (event.type === 'state') {
      if (event.status === 'idle') reply = SILENT;
      update({ state: event });
      listener.onEvent(event);
    } else if (event.seq > lastSeq()) {
      events.push(event);
      reply = SILENT;
      update({});
      listener.onEvent(event);
    }
  }

  async function load(before?: number, signal?: AbortSignal): Promise<void> {
    const page = await api('GET /api/sessions/{id}/events', { params: { id }, query: { before }, signal });
    events = before ? [...page.events, ...events.filter(({ seq }) => seq >= before)] : page.events;
    standing = page.standing;
    changes = { ...changes, loaded: true, error: undefined, more: page.more };
    publish();
  }

  return {
    log,
    live,
    loadEarlier: () => load(events[0]?.seq),
    async open(listener, signal) {
      try {
        await load(undefined, signal);
      } catch (error) {
        if (!signal.aborted) update({ error });
        return;
      }
      const follower = {
        after: lastSeq,
        onEvent: (event: StreamEvent) => receive(event, listener),
        onOpen() {
          // The server now sends the whole of the reply so far.
          reply = SILENT;
          update({ reconnecting: false });
        },
        onLost() {
          update({ reconnecting: true });
          listener.onLost();
        },
      };
      follow(id, follower, signal);
    },
  };
}
