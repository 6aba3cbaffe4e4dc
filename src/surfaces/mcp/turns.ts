import type { CallScope } from '../../agent/scope.ts';
import { orAbort } from '../../core/or-abort.ts';

type TakeCheckpoint = CallScope['checkpoint'];

/**
 * Lets one checkpoint be open at a time, so that two edits of a file that are sent together both count. A call that
 * waits for an answer has none open, and so holds up no other.
 */
export function takingTurns(): (take: TakeCheckpoint) => TakeCheckpoint {
  let last: Promise<void> = Promise.resolve();
  return (take) => async (request) => {
    const before = last;
    let pass = (): void => undefined;
    const passed = new Promise<void>((resolve) => {
      pass = resolve;
    });
    last = before.then(() => passed);
    try {
      await orAbort(before, request.signal);
      const checkpoint = await take(request);
      return { ...checkpoint, finish: () => checkpoint.finish().finally(pass) };
    } catch (error) {
      pass();
      throw error;
    }
  };
}
