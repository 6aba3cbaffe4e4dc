import { EXIT, Interrupted } from './exit-codes.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A launcher such as npm passes on the Ctrl-C that this process has just had from the terminal. */
const ECHO_MS = 300;

/** Calls `onFirst` at the first request to stop, and exits at a second. Returns the function that stops listening. */
export function onStopRequest(onFirst: (name: NodeJS.Signals) => void): () => void {
  let firstAt: number | undefined;
  const onSignal = (name: NodeJS.Signals): void => {
    if (firstAt === undefined) onFirst(name);
    else if (Date.now() - firstAt > ECHO_MS) process.exit(EXIT.interrupted);
    firstAt ??= Date.now();
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  return () => {
    for (const name of SIGNALS) process.off(name, onSignal);
  };
}

/**
 * Gives `work` a signal that aborts on Ctrl-C, so that it can stop cleanly. A second Ctrl-C exits at once, and any
 * other signal exits once the work has stopped.
 */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  let first: NodeJS.Signals | undefined;
  const stopListening = onStopRequest((name) => {
    first = name;
    controller.abort(new Interrupted());
  });
  try {
    return await work(controller.signal);
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    stopListening();
    if (first && first !== 'SIGINT') process.exit(EXIT.interrupted);
  }
}
