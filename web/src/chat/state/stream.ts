import type { StreamEvent } from '../../../../src/surfaces/http/api/sessions.ts';
import { urlOf } from '../../api/client.ts';

const FIRST_WAIT_MS = 400;
const LONGEST_WAIT_MS = 8000;

interface Follower {
  /** The `seq` of the last event that it has. */
  after(): number;
  onOpen(): void;
  onEvent(event: StreamEvent): void;
  onLost(): void;
}

/**
 * Follows a session until `signal` aborts. A hidden tab lets go of its connection, because a browser allows only six
 * to one server. It reconnects by itself, since an EventSource gives up for good on any answer but 200.
 */
export function follow(id: string, follower: Follower, signal: AbortSignal): void {
  let source: EventSource | undefined;
  let timer: number | undefined;
  let wait = FIRST_WAIT_MS;

  function close(): void {
    clearTimeout(timer);
    source?.close();
  }

  function connect(): void {
    close();
    if (document.hidden || signal.aborted) return;
    source = new EventSource(
      urlOf('GET /api/sessions/{id}/stream', { params: { id }, query: { after: follower.after() } }),
    );
    source.onopen = follower.onOpen;
    source.onmessage = ({ data }) => {
      wait = FIRST_WAIT_MS;
      follower.onEvent(JSON.parse(data));
    };
    source.onerror = () => {
      close();
      timer = window.setTimeout(connect, wait);
      wait = Math.min(wait * 2, LONGEST_WAIT_MS);
      follower.onLost();
    };
  }

  document.addEventListener('visibilitychange', connect, { signal });
  window.addEventListener('online', connect, { signal });
  signal.addEventListener('abort', close);
  connect();
}
