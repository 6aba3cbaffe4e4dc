import type { Progress } from '@modelcontextprotocol/client';
import { count, oneLine } from '../../core/text.ts';

/** The terminal gives each notice a line. */
const EVERY_MS = 3000;

/** Tells the user, now and then, how far a call has come. */
export function progressOf(tool: string, notify: (text: string) => void): (progress: Progress) => void {
  let toldAt = -Infinity;
  return ({ progress, total, message = '' }) => {
    if (performance.now() - toldAt < EVERY_MS) return;
    toldAt = performance.now();
    const amount = total ? `${count((100 * progress) / total)}%` : count(progress);
    notify(oneLine(`${tool}: ${amount} ${message}`, 200));
  };
}
