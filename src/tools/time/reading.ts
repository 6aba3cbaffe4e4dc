import type { Temporal } from 'temporal-polyfill';

/** What words say of a time, before any zone is applied to them. */
export type Reading =
  | { kind: 'instant'; instant: Temporal.Instant }
  | { kind: 'wall'; wall: Temporal.PlainDateTime; hasTime: boolean }
  /** `why` follows the quoted words in a sentence. */
  | { kind: 'unclear'; why: string };

export const unclear = (why: string): Reading => ({ kind: 'unclear', why });
