import { startWork } from '../../server/work.ts';
import type { Options } from '../flags.ts';
import { runUntilStopped } from '../long-lived.ts';

/** The server's work without the server. */
export function daemon(options: Options): Promise<void> {
  return runUntilStopped(options, async (services) => {
    const work = await startWork(services);
    services.log.info('scheduling');
    return work;
  });
}
