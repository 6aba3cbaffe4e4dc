import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';

const TIMEOUT_SECONDS = 10;
const HEAP_MEGABYTES = 512;

const Reply = z.union([z.object({ error: z.string() }), z.object({ value: z.unknown() })]);

export interface Job<Library, Input, Output> {
  /** A CommonJS module, which `run` is given. */
  library: string;
  /** Sent as source text, so it can use nothing from around it. Its input and output travel as JSON. */
  run(library: Library, input: Input): Output | Promise<Output>;
  output: z.ZodType<Output>;
  /** What to tell the model when the job runs out of time or memory. */
  advice: string;
}

/** The deadline is kept by a thread of the child, so that a runaway job ends even if Quiver is killed. */
function program(library: string, run: string): string {
  const deadline = `setTimeout(() => process.kill(process.pid, 'SIGKILL'), ${TIMEOUT_SECONDS * 1000})`;
  return `
    new (require('node:worker_threads').Worker)(${JSON.stringify(deadline)}, { eval: true }).unref();
    require('node:stream/consumers').json(process.stdin)
      .then((input) => (${run})(require(${JSON.stringify(library)}), input))
      .then((value) => ({ value }), (error) => ({ error: String(error?.message ?? error) }))
      .then((reply) => process.stdout.write(JSON.stringify(reply), () => process.exit(0)));`;
}

/**
 * Runs a job whose cost the model controls in a process of its own, with no environment and no `eval`.
 * A worker thread would not do: one huge allocation in it aborts the whole process.
 * An error that the job throws comes back as a `QuiverError`.
 */
export async function runIsolated<Library, Input, Output>(
  job: Job<Library, Input, Output>,
  input: Input,
  signal: AbortSignal,
): Promise<Output> {
  const source = program(createRequire(import.meta.url).resolve(job.library), job.run.toString());
  const flags = [`--max-old-space-size=${HEAP_MEGABYTES}`, '--disallow-code-generation-from-strings'];
  const child = spawn(process.execPath, [...flags, '--eval', source], {
    env: {},
    stdio: ['pipe', 'pipe', 'ignore'],
    signal,
    killSignal: 'SIGKILL',
  });
  const ended = new Promise<number | null>((resolve, reject) => child.on('error', reject).on('close', resolve));
  // A child that dies early breaks the pipe; its exit status tells the story.
  child.stdin.on('error', () => undefined).end(JSON.stringify(input));
  const [status, printed] = await Promise.all([ended, text(child.stdout)]);
  if (status !== 0) {
    throw new QuiverError(`Stopped: it needs more than ${TIMEOUT_SECONDS} s or ${HEAP_MEGABYTES} MB. ${job.advice}`);
  }
  const reply = Reply.parse(JSON.parse(printed));
  if ('error' in reply) throw new QuiverError(reply.error);
  return job.output.parse(reply.value);
}
