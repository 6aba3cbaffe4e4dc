export const MAX_MESSAGE_BYTES = 32_000_000;
export const TOO_LARGE = `it sent a message of more than ${MAX_MESSAGE_BYTES / 1e6} MB`;

/** What a transport tells besides messages. */
export interface Watcher {
  /** Standard error, and the lines of standard output that are no messages. */
  printed(text: string): void;
  /** Nothing more will be answered. */
  lost(why: string): void;
}
