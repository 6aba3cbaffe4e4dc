import * as z from 'zod';
import { clock } from './text.ts';

/** A stored format. */
export const JobEnd = z.object({
  /** `lost`: its supervisor died, and took it along. */
  status: z.enum(['exited', 'stopped', 'timed_out', 'lost']),
  at: z.number(),
  exitCode: z.number().optional(),
  /** Why it was stopped, as in "by the user". */
  why: z.string().optional(),
  notes: z.array(z.string()).optional(),
});
export type JobEnd = z.infer<typeof JobEnd>;

/** A stored format. `sessionId` and `run` name the run that started it. */
export const JobRecord = z.object({
  id: z.string(),
  /** Redacted, and on one line. */
  command: z.string(),
  workspace: z.string(),
  sessionId: z.string(),
  run: z.number(),
  sandboxed: z.boolean(),
  network: z.boolean(),
  startedAt: z.number(),
  seconds: z.number(),
});
export type JobRecord = z.infer<typeof JobRecord>;

/** A command that runs in the background, or did. */
export type ShellJob = JobRecord & { end?: JobEnd };

/** A piece of a job's output. Places count the bytes that it has ever printed, so dropping old ones moves none. */
export interface OutputPage {
  text: string;
  from: number;
  next: number;
  /** The oldest place that is still kept. */
  first: number;
  size: number;
}

export interface JobRequest {
  command: string;
  network: boolean;
  seconds: number;
}

/** One user's jobs. Whatever takes an id throws `NotFound` for one that is not theirs. */
export interface ShellJobs {
  /** Oldest first. */
  list(): ShellJob[];
  get(id: string): ShellJob;
  /** At most `bytes` from `since` on, or without it the latest. */
  read(id: string, since: number | undefined, bytes: number): OutputPage;
  /** Resolves when the job has ended, has printed past `past`, or `ms` are over. */
  wait(id: string, options: { ms: number; past?: number; signal?: AbortSignal }): Promise<ShellJob>;
  /** Resolves once its processes are gone. */
  stop(id: string, why: string): Promise<ShellJob>;
}

export function describeJob({ end, startedAt, seconds }: ShellJob): string {
  const time = clock(((end?.at ?? Date.now()) - startedAt) / 1000);
  switch (end?.status) {
    case undefined:
      return `running for ${time}`;
    case 'exited':
      return `exited with code ${end.exitCode} after ${time}`;
    case 'stopped':
      return `stopped ${end.why} after ${time}`;
    case 'timed_out':
      return `stopped at its time limit of ${seconds} s`;
    case 'lost':
      return `killed after ${time}, when its supervisor died or the machine went down; its outcome is unknown`;
  }
}
