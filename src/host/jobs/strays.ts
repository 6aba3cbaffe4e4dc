import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** Set to the job's id for all its processes. */
export const JOB_VARIABLE = 'QUIVER_JOB';

/** Kills a job's processes that have left its group. A sandbox on Linux needs none of this: its namespace ends whole. */
export function killStrays(id: string): void {
  for (const pid of existsSync('/proc/self') ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : []) {
    try {
      if (readFileSync(`/proc/${pid}/environ`).includes(`${JOB_VARIABLE}=${id}\0`))
        process.kill(Number(pid), 'SIGKILL');
    } catch {
      // It is gone, or is someone else's.
    }
  }
}
