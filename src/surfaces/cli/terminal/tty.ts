import { closeSync, openSync } from 'node:fs';
import { ReadStream, WriteStream } from 'node:tty';

const DEVICE = '/dev/tty';

export interface Tty {
  input: ReadStream;
  output: WriteStream;
}

/** Whether a person can be asked, even if the standard streams are piped. */
export function hasTty(): boolean {
  if (process.stdin.isTTY && process.stderr.isTTY) return true;
  try {
    closeSync(openSync(DEVICE, 'r'));
    return true;
  } catch {
    return false;
  }
}

/** Lends `work` the user's terminal. */
export async function withTty<Result>(work: (tty: Tty) => Promise<Result>): Promise<Result> {
  const input = process.stdin.isTTY ? process.stdin : new ReadStream(openSync(DEVICE, 'r'));
  const output = process.stderr.isTTY ? process.stderr : new WriteStream(openSync(DEVICE, 'w'));
  try {
    return await work({ input, output });
  } finally {
    if (input !== process.stdin) input.destroy();
    if (output !== process.stderr) output.end();
  }
}
