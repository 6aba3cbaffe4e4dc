/**
 * The process that holds one job, so that the job outlives whichever Quiver started it. It reads its order from standard
 * input and ends with the job. If it is killed, the job's watcher ends the job.
 */
import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { JobOrder } from './app/job-order.ts';
import { messageOf } from './core/errors.ts';
import type { JobEnd } from './core/shell-job.ts';
import { runCommand } from './host/command.ts';
import { END, POLL_MS, RECORD, readJobFile, STOP, writeJobFile } from './host/jobs/files.ts';
import { outputWriter } from './host/jobs/output.ts';
import { JOB_VARIABLE, killStrays } from './host/jobs/strays.ts';
import { ownIdentity } from './host/process-identity.ts';
import { openWorkspace } from './host/workspace.ts';
import { BASELINE, Baseline, type Guard, guardJob } from './undo/job-guard.ts';
import { openShelter } from './undo/vault.ts';

const GRACE_MS = 3000;
const SWEEP_MS = 500;
/** In a large workspace, the pause after a sweep is this many times as long as the sweep. */
const SWEEP_REST = 20;

const { folder, record, launch, hidden, undoFolder, backups } = JobOrder.parse(await json(process.stdin));
const stopping = new AbortController();
const over = new AbortController();
const stopFor = (error: unknown): void => stopping.abort(`by an error (${messageOf(error)})`);

function attend(): void {
  if (!existsSync(join(folder, RECORD))) stopping.abort('because its record was deleted');
  const why = readJobFile(folder, STOP, z.string());
  if (why) stopping.abort(why);
  utimesSync(join(folder, RECORD), new Date(), new Date());
}

async function patrol(guard: Guard): Promise<void> {
  for (let pause = SWEEP_MS; await sleep(pause, true, { signal: over.signal }).catch(() => false); ) {
    const start = Date.now();
    const why = await guard.check();
    if (why) return stopping.abort(why);
    pause = Math.max(SWEEP_MS, (Date.now() - start) * SWEEP_REST);
  }
}

/** A failure, such as a full disk, stops the job instead of its supervisor. */
function orStop<Args extends unknown[]>(action: (...args: Args) => void): (...args: Args) => void {
  return (...args) => {
    try {
      action(...args);
    } catch (error) {
      stopFor(error);
    }
  };
}

async function runJob(): Promise<Omit<JobEnd, 'at'>> {
  const { exitCode, stopped } = await runCommand(
    { ...launch, env: { ...launch.env, PYTHONUNBUFFERED: '1', [JOB_VARIABLE]: record.id } },
    {
      cwd: record.workspace,
      timeoutMs: record.seconds * 1000,
      signal: stopping.signal,
      job: { onOutput: orStop(outputWriter(folder)), graceMs: GRACE_MS },
    },
  );
  if (stopped === 'timeout') return { status: 'timed_out' };
  return stopped ? { status: 'stopped', why: String(stopping.signal.reason) } : { status: 'exited', exitCode };
}

for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(name, () => stopping.abort(`by the system (${name})`));
const baseline = record.sandboxed ? readJobFile(folder, BASELINE, Baseline) : undefined;
const workspace = await openWorkspace(record.workspace, hidden);
const guard = baseline && guardJob(folder, baseline, openShelter(workspace, undoFolder, backups));
writeJobFile(folder, RECORD, { ...record, startedAt: Date.now(), supervisor: ownIdentity() });
setInterval(orStop(attend), POLL_MS).unref();
const patrolling = guard && patrol(guard).catch(stopFor);
const end = await runJob().catch((error: unknown) => ({
  status: 'stopped' as const,
  why: `before it began (${messageOf(error)})`,
}));
if (!record.sandboxed) killStrays(record.id);
over.abort();
await patrolling;
const notes = await guard
  ?.restore()
  .catch((error: unknown) => [`[Protected paths went unchecked: ${messageOf(error)}]`]);
writeJobFile(folder, END, { ...end, notes, at: Date.now() } satisfies JobEnd);
