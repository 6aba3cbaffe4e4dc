import { useEffect, useMemo, useState } from 'react';
import type { LoggedEvent } from '../../../../src/core/event.ts';
import type { State } from '../../../../src/surfaces/http/api/sessions.ts';
import { queryClient } from '../../api/queries.ts';
import { refreshSessions, sessionQuery } from '../../sessions/queries.ts';
import { useStore } from '../../ui/store.ts';
import { draftOf } from './draft.ts';
import { createFeed, type Feed, type Log } from './feed.ts';

/** A message that the run has not reached. */
export type Waiting = State['pending'][number];

/** Follows a session for as long as the component is mounted, and keeps the session's other state in step. */
export function useFeed(id: string): { feed: Feed; log: Log; reopen(): void } {
  const [feed, setFeed] = useState(() => createFeed(id));
  useEffect(() => {
    const opened = new AbortController();
    const draft = draftOf(id);
    let status: State['status'] | undefined;
    let waitingPosts = 0;
    function onEvent(event: LoggedEvent | State): void {
      if (event.type === 'input' && event.mode === 'approved') draft.update({ mode: 'agent' });
      if (
        event.type === 'undo' ||
        event.type === 'post' ||
        (event.type === 'call_finished' && (event.items || event.changes))
      ) {
        queryClient.invalidateQueries({ queryKey: ['items'] });
      }
      if (event.type !== 'state') return;
      if (event.posts.length > waitingPosts) queryClient.invalidateQueries({ queryKey: ['items'] });
      waitingPosts = event.posts.length;
      // The first state counts too: the list may have seen a run that ended before the stream opened.
      if (event.status !== status) refreshSessions();
      status = event.status;
    }
    // An event stream cannot say why it failed. This tells a deleted session or an ended sign-in from a server that is down.
    const onLost = (): void => void queryClient.refetchQueries(sessionQuery(id), { cancelRefetch: false });
    feed.open({ onEvent, onLost }, opened.signal);
    return () => {
      opened.abort();
      draft.forgetSent(({ accepted }) => accepted === true);
    };
  }, [feed, id]);
  return { feed, log: useStore(feed.log), reopen: () => setFeed(createFeed(id)) };
}

/** The messages that have been sent, from any tab, and are not yet in the log. */
export function useWaiting(id: string, { turns, state }: Log): Waiting[] {
  const draft = draftOf(id);
  const outbox = useStore(draft, (it) => it.outbox);
  const { logged, pending } = useMemo(() => {
    const ids = new Set(turns.flatMap((turn) => turn.events.flatMap((event) => ('id' in event ? event.id : []))));
    return { logged: ids, pending: state?.pending.filter((message) => !ids.has(message.id)) ?? [] };
  }, [turns, state]);
  const isKnown = ({ id }: { id: string }): boolean => logged.has(id) || pending.some((message) => message.id === id);
  useEffect(() => {
    draft.forgetSent((message) => logged.has(message.id));
    for (const message of pending) draft.markSent(message.id, 'listed');
  });
  const unknown = outbox.filter((message) => !message.listed && !isKnown(message));
  return [
    ...pending,
    ...unknown.map(({ id, text, files }) => ({ id, text, attachments: files.map(({ file }) => file.name) })),
  ];
}
