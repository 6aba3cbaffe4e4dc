import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { once } from '../../core/once.ts';
import { signalGroup } from '../../host/command.ts';
import { MAX_MESSAGE_BYTES, TOO_LARGE, type Watcher } from './watcher.ts';

/** How long a server has to leave after the end of its input, and again after being asked to. */
const GRACE_MS = 1000;
/** How long its last words may take to arrive. */
const DRAIN_MS = 250;

function parsed(line: string): JSONRPCMessage | undefined {
  try {
    return deserializeMessage(line);
  } catch {
    return undefined;
  }
}

/** The library's own transport ends only a wrapper such as `npx`, and drops the lines that are no messages. */
export function stdioTransport(child: ChildProcessWithoutNullStreams, watcher: Watcher): Transport {
  let hasSpoken = false;
  const exited = new Promise<string>((resolve) => {
    child.on('exit', (code, signal) => resolve(signal ? `it was killed by ${signal}` : `it exited with code ${code}`));
    child.on('error', (error) => resolve(error.message));
  });
  const drained = new Promise((resolve) => child.on('close', resolve));
  const within = (ms: number, wait: Promise<unknown>): Promise<unknown> =>
    Promise.race([wait, sleep(ms, undefined, { ref: false })]);
  function signal(name: NodeJS.Signals): void {
    if (child.pid) signalGroup(child.pid, name);
  }

  const ended = exited.then(async (why) => {
    signal('SIGKILL');
    await within(DRAIN_MS, drained);
    for (const stream of child.stdio) stream?.destroy();
    watcher.lost(why);
    transport.onclose?.();
  });
  child.stdin.on('error', () => undefined);
  child.stderr.setEncoding('utf8').on('data', watcher.printed);

  let unfinished = { pieces: [] as Buffer[], bytes: 0 };
  function receive(chunk: Buffer): void {
    const end = chunk.lastIndexOf('\n') + 1;
    const lines =
      end > 0
        ? Buffer.concat([...unfinished.pieces, chunk.subarray(0, end - 1)])
            .toString()
            .split('\n')
        : [];
    if (end > 0) unfinished = { pieces: [], bytes: 0 };
    unfinished.pieces.push(chunk.subarray(end));
    unfinished.bytes += chunk.length - end;
    for (const line of lines) {
      const message = parsed(line);
      hasSpoken ||= message !== undefined;
      if (message) transport.onmessage?.(message);
      else watcher.printed(`${line}\n`);
    }
    if (unfinished.bytes <= MAX_MESSAGE_BYTES) return;
    child.stdout.destroy();
    watcher.lost(TOO_LARGE);
  }

  const transport: Transport = {
    start: async () => void child.stdout.on('data', receive),
    send: async (message) => void child.stdin.write(serializeMessage(message)),
    close: once(async () => {
      child.stdin.end();
      if (child.exitCode === null && child.signalCode === null) {
        if (hasSpoken) await within(GRACE_MS, exited);
        signal('SIGTERM');
        await within(GRACE_MS, exited);
        signal('SIGKILL');
      }
      await ended;
    }),
  };
  return transport;
}
