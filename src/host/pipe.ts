import { execFile } from 'node:child_process';
import { constants, openSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { type ConnectOpts, Socket, type SocketConstructorOpts } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const READ_BYTES = 64 * 1024;

export interface Pipe {
  /** The descriptor to hand to a child. The caller closes it. */
  writeEnd: number;
  /** Closes once every writer has. */
  reader: Socket;
}

/**
 * A real pipe whose contents pass through one reused buffer, so `onData` must copy what it keeps. Node's own child
 * pipes will not do: they are sockets, on which `> /dev/stderr` fails, and they allocate for every read, which takes
 * some 70 MB before the collector catches up with a flood.
 */
export async function openPipe(mkfifo: string, onData: (bytes: Buffer) => void): Promise<Pipe> {
  const folder = await mkdtemp(join(tmpdir(), 'quiver-pipe-'));
  try {
    const path = join(folder, 'pipe');
    await promisify(execFile)(mkfifo, [path]);
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    const callback = (length: number): boolean => {
      onData(buffer.subarray(0, length));
      return true;
    };
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writeEnd = openSync(path, constants.O_WRONLY);
    const options: SocketConstructorOpts & ConnectOpts = { fd, writable: false, onread: { buffer, callback } };
    return { writeEnd, reader: new Socket(options) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
