import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';

/** Bytes of memory that this process could use, within its container's limit. */
export function memoryLimit(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

function cpuQuota(): number | undefined {
  try {
    const [quota, period] = readFileSync('/sys/fs/cgroup/cpu.max', 'utf8').split(' ');
    return Math.ceil(Number(quota) / Number(period)) || undefined;
  } catch {
    return undefined;
  }
}

/** Cores that this process could keep busy, within its container's limit. */
export function coreLimit(): number {
  return Math.min(availableParallelism(), cpuQuota() ?? Number.POSITIVE_INFINITY);
}
