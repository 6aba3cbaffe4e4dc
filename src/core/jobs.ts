/** Work that goes on with nobody waiting for it. It is stored, so `payload` is JSON. */
export interface Job {
  kind: string;
  userId: string;
  /** The jobs of one lane run one at a time, whichever processes have them, and those of one process in order. */
  lane: string;
  payload: unknown;
}

export interface JobContext {
  /** How many processes have died while they had this job. */
  crashes: number;
  /** Aborts when the worker starts to shut down. */
  draining: AbortSignal;
  /** Aborts when the worker can wait no longer. */
  overdue: AbortSignal;
}

/**
 * A job may be started again after a crash, so its handler must find out what is left to do. One that rejects while
 * the worker is draining is kept for the next worker; any other is done with.
 */
export type JobHandler = (job: Job, context: JobContext) => Promise<void>;

export interface Worker {
  /** Takes over those of the `wanted` jobs whose process is known to be gone. */
  adopt(wanted: (job: Job) => boolean): Promise<void>;
  /** Starts no more jobs, and gives those that are running this long to finish. */
  drain(graceMs: number): Promise<void>;
}

export interface Jobs {
  /** Resolves once the job is stored. */
  add(job: Job): Promise<void>;
  /** Starts on each new job, and unless `adopting` is false, on all that earlier workers left. */
  work(
    handlers: Record<string, JobHandler>,
    onError: (error: unknown, job: Job) => void,
    options?: { adopting: boolean },
  ): Promise<Worker>;
  /** How many jobs of this lane have not ended, in any process. */
  count(lane: string): Promise<number>;
  /** Whether a job of this kind would be started. */
  worksOn(kind: string): boolean;
}
