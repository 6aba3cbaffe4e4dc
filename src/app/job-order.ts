import * as z from 'zod';
import { JobRecord } from '../core/shell-job.ts';

/** All that a supervisor is told. It goes through a pipe and is never stored, so nothing can run a job again. */
export const JobOrder = z.object({
  folder: z.string(),
  record: JobRecord.omit({ startedAt: true }),
  launch: z.object({
    argv: z.array(z.string()),
    pinned: z.array(z.string()).optional(),
    env: z.record(z.string(), z.string().optional()),
  }),
  hidden: z.array(z.string()),
  undoFolder: z.string(),
  backups: z.string(),
});
export type JobOrder = z.infer<typeof JobOrder>;
