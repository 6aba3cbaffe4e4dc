import { plural } from '../../core/text.ts';
import { HttpError } from './failure.ts';

const WINDOW_MS = 15 * 60_000;
/** The limit on a name is far the highest, so that one stranger cannot lock its user out. */
const MAX_FAILURES = { pair: 10, address: 30, name: 100 };

/** Runs `check`, which gives undefined for a wrong guess, unless there have been too many of those. */
export type Attempts = <Result>(
  who: { address: string; name?: string },
  check: () => Promise<Result | undefined>,
) => Promise<Result | undefined>;

export function limitAttempts(): Attempts {
  /** Oldest first, since a window starts when its key is added. */
  const windows = new Map<string, { failures: number; until: number }>();
  return async ({ address, name }, check) => {
    const now = Date.now();
    for (const [key, { until }] of windows) {
      if (until > now) break;
      windows.delete(key);
    }
    const limits: [string, number][] = [[`address ${address}`, MAX_FAILURES.address]];
    if (name !== undefined)
      limits.push([`pair ${address} ${name}`, MAX_FAILURES.pair], [`name ${name}`, MAX_FAILURES.name]);
    for (const [key, most] of limits) {
      const window = windows.get(key);
      if (!window || window.failures < most) continue;
      const seconds = Math.ceil((window.until - now) / 1000);
      const message = `Too many failed attempts. Try again in ${plural(Math.ceil(seconds / 60), 'minute')}.`;
      throw new HttpError(429, message, { 'retry-after': String(seconds) });
    }
    // Counted first and forgiven after, so that guesses made all at once count too.
    const counted = limits.map(([key]) => {
      const window = windows.get(key) ?? { failures: 0, until: now + WINDOW_MS };
      windows.set(key, window);
      window.failures++;
      return window;
    });
    const result = await check();
    if (result !== undefined) for (const window of counted) window.failures--;
    return result;
  };
}
