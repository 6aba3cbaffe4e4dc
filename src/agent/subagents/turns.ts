/** How the sub-agents of one run keep out of each other's way. */
import { orAbort } from '../../core/or-abort.ts';

/** Waits for a turn, and gives the function that ends it. Turns come in order, and neighbours that are `shared` overlap. */
export type Turns = (signal: AbortSignal, shared?: boolean) => Promise<() => void>;

export function createTurns(): Turns {
  let all: Promise<unknown> = Promise.resolve();
  let lastAlone = all;
  return async (signal, shared = false) => {
    let leave = (): void => undefined;
    const left = new Promise<void>((resolve) => {
      leave = resolve;
    });
    const before = shared ? lastAlone : all;
    all = all.then(() => left);
    if (!shared) lastAlone = all;
    await orAbort(before, signal).catch((error: unknown) => {
      leave();
      throw error;
    });
    return leave;
  };
}

/** One sub-agent's claim on a place among those at work. Leaving is harmless when it has none. */
export interface Seat {
  take(signal: AbortSignal): Promise<void>;
  leave(): void;
}

/** Gives seats of which at most `count` are taken at once. */
export function createSeats(count: number): () => Seat {
  const taken = new Set<Seat>();
  const waiting = new Map<Seat, () => void>();
  function admit(): void {
    for (const [seat, wake] of waiting) {
      if (taken.size >= count) return;
      waiting.delete(seat);
      taken.add(seat);
      wake();
    }
  }
  return () => {
    const seat: Seat = {
      take(signal) {
        const admitted = new Promise<void>((resolve) => waiting.set(seat, resolve));
        admit();
        return orAbort(admitted, signal);
      },
      leave() {
        waiting.delete(seat);
        taken.delete(seat);
        admit();
      },
    };
    return seat;
  };
}
