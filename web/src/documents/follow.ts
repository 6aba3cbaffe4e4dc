import { useNavigate } from '@tanstack/react-router';
import { useEffect, useRef } from 'react';
import type { Log } from '../chat/state/feed.ts';
import { besideChat } from './open.ts';

/**
 * Opens a document when the agent changes it while the user watches. All of a chat that `hasJustBegun` counts as
 * watched, since its first calls may finish before its log has loaded.
 */
export function useFollowDocuments({ loaded, turns }: Log, hasJustBegun: boolean): void {
  const navigate = useNavigate();
  const handled = useRef(hasJustBegun ? 0 : undefined);
  useEffect(() => {
    if (!loaded) return;
    const events = turns.slice(-2).flatMap((turn) => turn.events);
    const after = handled.current ?? Infinity;
    handled.current = Math.max(handled.current ?? 0, events.at(-1)?.seq ?? 0);
    const id = events
      .flatMap((event) => (event.seq > after && event.type === 'call_finished' ? (event.changes ?? []) : []))
      .findLast(({ kind, action }) => kind === 'document' && action !== 'deleted')?.id;
    const isTypingInAnother = document.activeElement?.shadowRoot?.activeElement;
    if (id && id !== besideChat.get() && !isTypingInAnother) {
      navigate({ to: '.', search: { document: id }, replace: true });
    }
  }, [loaded, turns, navigate]);
}
