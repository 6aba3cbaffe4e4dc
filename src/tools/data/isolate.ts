import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { buffer } from 'node:stream/consumers';
import { deserialize, serialize } from 'node:v8';
import * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';

export interface Limits {
  seconds: number;
  /** For the heap. The whole process, with its buffers and WebAssembly, may take twice as much. */
  megabytes: number;
  /** What to tell the model when the time or the memory runs out. */
  advice: string;
}

const Reply = z.union([z.object({ error: z.string() }), z.object({ value: z.unknown() })]);

export interface Job<Library, Input, Output> {
  /** A CommonJS module, which `run` is given. Of several, it is given all their exports. */
  library: string | string[];
  /** Sent as source text, so it can use nothing from around it. Its input and output travel as JSON. */
  run(library: Library, input: Input): Output | Promise<Output>;
  output: z.ZodType<Output>;
  /** What to tell the model when the job runs out of time or memory. */
  advice: string;
}

/**
 * The limits are kept by a thread of the child, so that a runaway job ends even if Quiver is killed.
 * Standard output carries the reply, so what a library logs is dropped.
 */
function program(run: string, { seconds, megabytes }: Limits): string {
  const watch = `
    const stop = () => process.kill(process.pid, 'SIGKILL');
    setTimeout(stop, ${seconds * 1000});
    setInterval(() => process.memoryUsage.rss() > ${2 * megabytes * 2 ** 20} && stop(), 50);`;
  return `
    new (require('node:worker_threads').Worker)(${JSON.stringify(watch)}, { eval: true }).unref();
    const reply = process.stdout.write.bind(process.stdout);
    process.stdout.write = process.stderr.write.bind(process.stderr);
    require('node:stream/consumers').buffer(process.stdin)
      .then((input) => (${run})(require('node:v8').deserialize(input)))
      .then((value) => ({ value }), (error) => ({ error: String(error?.message ?? error) }))
      .then((outcome) => reply(require('node:v8').serialize(outcome), () => process.exit(0)));`;
}

/**
 * Calls the function whose source is `run` in a process of its own, with no environment and no `eval`.
 * A worker thread would not do: one huge allocation in it aborts the whole process.
 * An error that it throws comes back as a `QuiverError`.
 */
export async function runLimited(run: string, input: unknown, limits: Limits, signal: AbortSignal): Promise<unknown> {
  const flags = [`--max-old-space-size=${limits.megabytes}`, '--disallow-code-generation-from-strings'];
  const child = spawn(process.execPath, [...flags, '--eval', program(run, limits)], {
    env: {},
    stdio: ['pipe', 'pipe', 'ignore'],
    signal,
    killSignal: 'SIGKILL',
  });
  const ended = new Promise<number | null>((resolve, reject) => child.on('error', reject).on('close', resolve));
  // A child that dies early breaks the pipe; its exit status tells the story.
  child.stdin.on('error', () => undefined).end(serialize(input));
  const [status, printed] = await Promise.all([ended, buffer(child.stdout)]);
  if (status !== 0 || printed.length === 0) {
    throw new QuiverError(
      `Stopped: it needs more than ${limits.seconds} s or ${limits.megabytes} MB. ${limits.advice}`,
    );
  }
  const reply = Reply.parse(deserialize(printed));
  if ('error' in reply) throw new QuiverError(reply.error);
  return reply.value;
}

/** Runs a job whose cost the model controls. */
export async function runIsolated<Library, Input, Output>(
  job: Job<Library, Input, Output>,
  input: Input,
  signal: AbortSignal,
): Promise<Output> {
  const load = (name: string): string => `require(${JSON.stringify(createRequire(import.meta.url).resolve(name))})`;
  const library =
    typeof job.library === 'string' ? load(job.library) : `Object.assign({}, ${job.library.map(load).join()})`;
  const run = `async (json) => JSON.stringify({ value: await (${job.run})(${library}, JSON.parse(json)) })`;
  const json = await runLimited(
    run,
    JSON.stringify(input),
    { seconds: 10, megabytes: 512, advice: job.advice },
    signal,
  );
  return job.output.parse(JSON.parse(String(json)).value);
}
