import { EventEmitter } from 'node:events';
import type { Bus, Channel } from '../core/bus.ts';
import type { LiveDelta, LiveEvent } from '../core/event.ts';
import type { Database } from './database.ts';
import { acrossProcesses } from './signals.ts';

function channel<Message>(): Channel<Message> {
  const emitter = new EventEmitter().setMaxListeners(0);
  return {
    publish: (sessionId, message) => void emitter.emit(`session:${sessionId}`, message),
    subscribe(sessionId, listener) {
      emitter.on(`session:${sessionId}`, listener);
      return () => void emitter.off(`session:${sessionId}`, listener);
    },
  };
}

/** The bus of a Quiver on one machine. */
export function createLocalBus(db: Database): Bus {
  const events = channel<LiveEvent>();
  const drafts = new Map<string, Map<LiveDelta['kind'], LiveDelta>>();

  function keepDraft(sessionId: string, event: LiveEvent): void {
    if (event.type !== 'delta' || event.kind === 'retract') {
      drafts.delete(sessionId);
    } else if (event.kind !== 'notice') {
      const draft = drafts.get(sessionId) ?? new Map<LiveDelta['kind'], LiveDelta>();
      draft.set(event.kind, { ...event, text: (draft.get(event.kind)?.text ?? '') + event.text });
      drafts.set(sessionId, draft);
    }
  }
  return {
    signals: acrossProcesses(db, channel()),
    events: {
      publish(sessionId, event) {
        keepDraft(sessionId, event);
        events.publish(sessionId, event);
      },
      subscribe(sessionId, listener) {
        for (const delta of drafts.get(sessionId)?.values() ?? []) listener(delta);
        return events.subscribe(sessionId, listener);
      },
    },
  };
}
