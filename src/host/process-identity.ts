import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '../core/errors.ts';
import { once } from '../core/once.ts';

const HAS_PROC = process.platform === 'linux';

/** Process ids mean something only within one host and, in containers, one namespace. */
function machine(): string {
  return HAS_PROC ? `${hostname()}/${readlinkSync('/proc/self/ns/pid')}` : hostname();
}

/** What tells a live process from a later one with the same id; undefined when it is gone. */
function birthOf(pid: number): string | undefined {
  try {
    if (!HAS_PROC) return process.kill(pid, 0) && 'alive';
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch (error) {
    return codeOf(error) === 'EPERM' ? 'alive' : undefined;
  }
}

/** Names this process to others. */
export const ownIdentity = once((): string => `${process.pid} ${birthOf(process.pid)} ${machine()}`);

/** Undefined for a process on another machine, of which nothing can be known from here. */
export function isAlive(identity: string): boolean | undefined {
  const [pid, birth, ...place] = identity.split(' ');
  return place.join(' ') === machine() ? birthOf(Number(pid)) === birth : undefined;
}
