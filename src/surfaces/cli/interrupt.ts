import { EXIT, Interrupted } from './exit-codes.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A launcher such as npm passes on the Ctrl-C that this process has just had from the terminal. */
const ECHO_MS = 300;

/**
 * Gives `work` a signal that aborts on Ctrl-C, so that it can stop cleanly. A second Ctrl-C exits at once, and any
 * other signal exits once the work has stopped.
 */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  let first: { name: NodeJS.Signals; at: number } | undefined;
  const onSignal = (name: NodeJS.Signals): void => {
    if (first && Date.now() - first.at > ECHO_MS) process.exit(EXIT.interrupted);
    first ??= { name, at: Date.now() };
    controller.abort(new Interrupted());
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work(controller.signal);
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    for (const name of SIGNALS) process.off(name, onSignal);
    if (first && first.name !== 'SIGINT') process.exit(EXIT.interrupted);
  }
}
