/** A job's output is kept in files of one size, numbered from the first byte on, of which only the latest stay. */
import { closeSync, openSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../core/errors.ts';
import type { OutputPage } from '../../core/shell-job.ts';
import { isContinuation } from '../output-buffer.ts';

const PART_BYTES = 1024 * 1024;
const KEPT_PARTS = 5;
/** Enough to see the whole of a key that a page cuts through. */
const MARGIN_BYTES = 8192;
const NEWLINE = 10;

const partPath = (folder: string, part: number): string => join(folder, `output.${part}`);

export function outputWriter(folder: string): (bytes: Buffer) => void {
  let size = 0;
  let file: number | undefined;
  return (bytes) => {
    for (let rest = bytes; rest.length > 0; ) {
      if (file === undefined) {
        file = openSync(partPath(folder, size / PART_BYTES), 'w', 0o600);
        rmSync(partPath(folder, size / PART_BYTES - KEPT_PARTS), { force: true });
      }
      const piece = rest.subarray(0, PART_BYTES - (size % PART_BYTES));
      writeFileSync(file, piece);
      size += piece.length;
      rest = rest.subarray(piece.length);
      if (size % PART_BYTES > 0) continue;
      closeSync(file);
      file = undefined;
    }
  };
}

/** Tries again where the writer has dropped a part meanwhile. */
function steadily<Result>(read: () => Result): Result {
  for (let tries = 1; ; tries++) {
    try {
      return read();
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' || tries === 100) throw error;
    }
  }
}

export function extentOf(folder: string): Pick<OutputPage, 'first' | 'size'> {
  return steadily(() => {
    const parts = readdirSync(folder).flatMap((name) => (name.startsWith('output.') ? Number(name.slice(7)) : []));
    if (parts.length === 0) return { first: 0, size: 0 };
    const last = Math.max(...parts);
    return { first: Math.min(...parts) * PART_BYTES, size: last * PART_BYTES + statSync(partPath(folder, last)).size };
  });
}

function bytesBetween(folder: string, from: number, to: number): Buffer {
  const parts: Buffer[] = [];
  for (let part = Math.floor(from / PART_BYTES); part * PART_BYTES < to; part++) {
    const start = part * PART_BYTES;
    parts.push(readFileSync(partPath(folder, part)).subarray(Math.max(0, from - start), to - start));
  }
  return Buffer.concat(parts);
}

/** The length of `bytes` without a last character that is incomplete. */
function wholeLength(bytes: Buffer): number {
  const lead = bytes.findLastIndex((byte) => !isContinuation(byte));
  const ones = Math.clz32(~((bytes[lead] ?? 0) << 24));
  return ones <= 4 && lead + ones > bytes.length ? lead : bytes.length;
}

/** A page is cut between lines where it can be, and never within a character. `around` holds it and its neighbourhood. */
export function readOutput(
  folder: string,
  { since, bytes, ended }: { since: number | undefined; bytes: number; ended: boolean },
): OutputPage & { around: string } {
  return steadily(() => {
    const { first, size } = extentOf(folder);
    let from = Math.min(size, Math.max(first, since ?? size - bytes));
    const start = Math.max(first, from - MARGIN_BYTES);
    const around = bytesBetween(folder, start, Math.min(size, from + bytes + MARGIN_BYTES));
    let page = around.subarray(from - start, from - start + bytes);
    if (from > 0 && from !== since) {
      const line = around[from - start - 1] === NEWLINE ? 0 : page.subarray(0, -1).indexOf(NEWLINE) + 1;
      const skipped = line || page.subarray(0, 4).findIndex((byte) => !isContinuation(byte));
      page = page.subarray(Math.max(0, skipped));
      from += Math.max(0, skipped);
    }
    if (from + page.length < size) page = page.subarray(0, page.lastIndexOf(NEWLINE) + 1 || wholeLength(page));
    else if (!ended) page = page.subarray(0, wholeLength(page));
    return { text: page.toString(), around: around.toString(), from, next: from + page.length, first, size };
  });
}
