import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PRELOAD = fileURLToPath(new URL('./clock.cjs', import.meta.url));

/**
 * Gives the processes that a `scratch()` machine starts from now on a clock that runs on from the ISO time `start`.
 * `set` moves it, also in those that are running. The test's own process, and so `machine.call`, keeps the real time.
 */
export function testClock(machine, start) {
  const file = join(machine.root, 'clock');
  function set(time) {
    writeFileSync(`${file}.new`, String(new Date(time).getTime() - Date.now()));
    renameSync(`${file}.new`, file);
  }
  set(start);
  Object.assign(machine.env, { QUIVER_TEST_CLOCK: file, NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}` });
  return { set };
}
