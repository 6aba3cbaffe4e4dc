import { spawnSync } from 'node:child_process';

/** Skips the test, saying how to get the program, when it is missing. In CI a missing program is a failure. */
export function needsProgram(context, program, fix) {
  if (spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0) return;
  const message = `${program} is not installed. ${fix}`;
  if (process.env.QUIVER_TEST_REQUIRE_PROGRAMS) throw new Error(message);
  console.warn(`Skipped "${context.task.name}": ${message}`);
  context.skip(message);
}

/** Whether a process is running. One that has ended but has not been reaped does not count. */
export function isRunning(pid) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid).trim()], { encoding: 'utf8' });
  if (state.error) throw state.error;
  return /^[^Z]/.test(state.stdout.trim());
}
