import { EventEmitter } from 'node:events';
import type { Bus } from '../core/event.ts';

/** The bus of a Quiver that runs as one process. */
export function createLocalBus(): Bus {
  const emitter = new EventEmitter().setMaxListeners(0);
  return {
    publish: (sessionId, event) => void emitter.emit(`session:${sessionId}`, event),
    subscribe(sessionId, listener) {
      emitter.on(`session:${sessionId}`, listener);
      return () => void emitter.off(`session:${sessionId}`, listener);
    },
  };
}
