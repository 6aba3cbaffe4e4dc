import { QuiverError } from '../../core/errors.ts';

/** Trying again would not help. Any other error of an attempt is taken to be passing. */
export class Undeliverable extends QuiverError {}

/** The other side has said how long to wait. */
export class TryLater extends QuiverError {
  readonly afterMs: number;

  constructor(message: string, afterMs: number) {
    super(message);
    this.afterMs = afterMs;
  }
}

/** The wait that a `Retry-After` header asks for, in seconds or as a date; 0 where it asks for none. */
export function retryAfterMs(header: string | null | undefined): number {
  const ms = /^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - Date.now();
  return Math.max(ms || 0, 0);
}
