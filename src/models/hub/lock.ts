import { readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../core/errors.ts';

const POLL_MS = 250;
const HEARTBEAT_MS = 5_000;
const STALE_MS = 30_000;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

async function isAbandoned(path: string): Promise<boolean> {
  const [{ mtimeMs }, holder] = await Promise.all([stat(path), readFile(path, 'utf8')]);
  const [pid, host] = holder.split('@');
  return Date.now() - mtimeMs > STALE_MS || (host === hostname() && !isRunning(Number(pid)));
}

async function acquire(path: string): Promise<boolean> {
  try {
    await writeFile(path, `${process.pid}@${hostname()}`, { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    if (await isAbandoned(path).catch(() => false)) await rm(path, { force: true });
    return false;
  }
}

/**
 * Runs `work` while holding the lock file at `path`. Two processes that take over from a dead holder at the same
 * instant may both get in, so the lock saves effort and `work` must not rely on it for correctness.
 */
export async function withLock(
  path: string,
  { signal, onWait }: { signal: AbortSignal; onWait(): void },
  work: () => Promise<void>,
): Promise<void> {
  while (!(await acquire(path))) {
    onWait();
    await sleep(POLL_MS);
    signal.throwIfAborted();
  }
  const heartbeat = setInterval(() => utimes(path, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS);
  try {
    await work();
  } finally {
    clearInterval(heartbeat);
    await rm(path, { force: true });
  }
}
