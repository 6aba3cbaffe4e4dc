import type { LiveEvent } from './event.ts';
import type { Answer } from './question.ts';

/** Messages by session. */
export interface Channel<Message> {
  publish(sessionId: string, message: Message): void;
  /** Returns the function that ends the subscription. */
  subscribe(sessionId: string, listener: (message: Message) => void): () => void;
}

/** What a session's runner and watchers hear besides its events. `changed` tells them to look at its state again. */
export type Signal = { type: 'stop' } | { type: 'answer'; question: number; answer: Answer } | { type: 'changed' };

/** Carries what is live between a session's runner and whoever watches or steers it. Nothing on it is stored. */
export interface Bus {
  /** A new subscriber first gets the deltas of the reply that is being written. */
  events: Channel<LiveEvent>;
  signals: Channel<Signal>;
}
