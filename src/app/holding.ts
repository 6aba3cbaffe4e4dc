import type { Bus } from '../core/bus.ts';
import type { SessionLog } from '../core/event.ts';
import type { Sessions } from '../store/sessions.ts';
import type { App, Watched } from './contract.ts';

/** Does `work` as the session's one runner, and lets go however it ends. */
export type Holding = <Result>(
  id: string,
  watched: Watched,
  work: (log: SessionLog) => Promise<Result>,
) => Promise<Result>;

export function holderOf(sessions: Sessions, bus: Bus, jobs: App['jobs']): Holding {
  return async (id, { onEvent }, work) => {
    await jobs.report(id);
    const log = await sessions.hold(id);
    const unsubscribe = onEvent && bus.events.subscribe(id, onEvent);
    try {
      return await work(log);
    } finally {
      unsubscribe?.();
      await log.release();
    }
  };
}

/** `log`, of which nothing more is stored once `suspend` has aborted. */
export function until(suspend: AbortSignal, log: SessionLog): SessionLog {
  return { ...log, append: (event) => (suspend.aborted ? Promise.reject(suspend.reason) : log.append(event)) };
}
