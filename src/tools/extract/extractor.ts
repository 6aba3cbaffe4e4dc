import { createHash } from 'node:crypto';
import type * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';
import { orAbort } from '../../core/or-abort.ts';
import { byteSize } from '../../core/text.ts';
import { builtFile } from '../../host/built-file.ts';
import { runLimited } from '../data/isolate.ts';
import type { Task } from './child/main.ts';
import { MAX_DOCUMENT_BYTES } from './limits.ts';

const LIMITS = { seconds: 120, megabytes: 768, advice: 'The file is too complex, or damaged.' };
const AT_ONCE = 2;
const REMEMBERED = 4;

/** Reading on in a document must not parse it again. A key holds a hash of the content, so only its holder can ask. */
const recent = new Map<string, unknown>();
const running = new Set<Promise<unknown>>();

async function inTurn(task: Task, bytes: Uint8Array, signal: AbortSignal): Promise<unknown> {
  while (running.size >= AT_ONCE) await orAbort(Promise.race(running), signal);
  const run = `async ({ task, bytes }) => (await import(${JSON.stringify(builtFile('extractor.js'))})).perform(task, bytes)`;
  const result = runLimited(run, { task, bytes }, LIMITS, signal);
  const turn: Promise<unknown> = result.catch(() => undefined).finally(() => running.delete(turn));
  running.add(turn);
  return result;
}

/** Parses a stranger's file in a process with limits. Whatever is wrong with it is a `QuiverError` that names it. */
export async function extract<Output>(
  file: { name: string; bytes: Uint8Array },
  task: Task,
  output: z.ZodType<Output>,
  signal: AbortSignal,
): Promise<Output> {
  const { name, bytes } = file;
  const refusal = (why: string): QuiverError => new QuiverError(`${name} cannot be read. ${why}`);
  if (bytes.length > MAX_DOCUMENT_BYTES)
    throw refusal(`It has ${byteSize(bytes.length)}, and the limit is ${byteSize(MAX_DOCUMENT_BYTES)}.`);
  const key = createHash('sha256').update(JSON.stringify(task)).update(bytes).digest('hex');
  const result =
    recent.get(key) ??
    (await inTurn(task, bytes, signal).catch((error: unknown) => {
      throw error instanceof QuiverError ? refusal(error.message) : error;
    }));
  recent.delete(key);
  recent.set(key, result);
  for (const old of [...recent.keys()].slice(0, -REMEMBERED)) recent.delete(old);
  return output.parse(result);
}
