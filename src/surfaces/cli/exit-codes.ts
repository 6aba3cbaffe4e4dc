import type { Ending } from '../../agent/loop.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, limit: 4, interrupted: 130, readerGone: 141 } as const;

export const EXIT_BY_REASON: Record<Ending['reason'], number> = {
  done: EXIT.done,
  planned: EXIT.done,
  failed: EXIT.failed,
  interrupted: EXIT.interrupted,
  max_rounds: EXIT.limit,
  max_tool_calls: EXIT.limit,
  max_output: EXIT.limit,
  max_seconds: EXIT.limit,
  max_tokens: EXIT.limit,
  stuck: EXIT.limit,
};

/** The user pressed Ctrl-C. */
export class Interrupted extends Error {}
