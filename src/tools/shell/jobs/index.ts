import * as z from 'zod';
import type { Effect } from '../../../core/effect.ts';
import { QuiverError } from '../../../core/errors.ts';
import { defineTool, type ToolDefinition } from '../../../core/tool.ts';
import { source } from '../execute.ts';
import { list, look, showBriefly, stop } from './results.ts';
import { JOB_HELPERS, start } from './start.ts';

const MAX_SECONDS = 24 * 3600;
const MAX_WAIT_SECONDS = 600;

/** Not every system can keep a command from swapping a link under a file tool, so a member's commands never run beside one. */
const shared = { adminOnly: true, marks: ['outside', 'private'] } satisfies Partial<ToolDefinition<unknown>>;

const job_id = z.string().trim();
const since = z.number().int().min(0).optional().describe('Cursor from the last result');
const seconds = (most: number) => z.number().max(most, { error: `is in seconds, at most ${most}` });
const wait = seconds(MAX_WAIT_SECONDS).min(0).optional();

const stopping = (id: string | undefined): Effect[] => [{ kind: 'change', what: `stop job ${id}` }];

const bgStart = defineTool({
  ...shared,
  name: 'bg_start',
  coveredBy: ['bash'],
  helpers: JOB_HELPERS,
  description: 'Start a long shell command in the background, such as a server or a build. Returns a job id.',
  input: z.object({
    command: source,
    network: z.boolean().optional().describe('Only if it must reach the network or serve a port'),
    timeout: seconds(MAX_SECONDS).positive().optional().meta({ unlisted: true }),
  }),
  effects: ({ command, network = false }) => [{ kind: 'command', command, sandboxed: true, network }],
  run: start,
});

const bgList = defineTool({
  ...shared,
  name: 'bg_list',
  description: 'List background jobs.',
  input: z.object({}),
  effects: () => [],
  run: async (_, context) => ({ ...list(context), offer: JOB_HELPERS }),
});

const bgStatus = defineTool({
  ...shared,
  name: 'bg_status',
  helpers: ['bg_list'],
  description: 'See whether a background job has ended, and how.',
  input: z.object({ job_id, wait: wait.describe('Seconds to wait for its end') }),
  effects: () => [],
  run: (input, context) => look(input, context, showBriefly),
});

const bgOutput = defineTool({
  ...shared,
  name: 'bg_output',
  helpers: ['bg_list'],
  description: "Read a background job's output.",
  input: z.object({ job_id, since, wait: wait.describe('Seconds to wait for more') }),
  effects: () => [],
  run: (input, context) => look(input, context),
});

const bgStop = defineTool({
  ...shared,
  name: 'bg_stop',
  helpers: ['bg_list'],
  description: 'Stop a background job.',
  input: z.object({ job_id }),
  effects: ({ job_id }) => stopping(job_id),
  run: ({ job_id }, context) => stop(job_id, context),
});

const manageBgJobs = defineTool({
  ...shared,
  name: 'manage_bg_jobs',
  description: "List background jobs, read one's output, or kill one.",
  input: z.object({
    action: z.enum(['list', 'output', 'kill']).default('list'),
    job_id: job_id.optional(),
    since: since.meta({ unlisted: true }),
    wait: wait.meta({ unlisted: true }),
  }),
  effects: ({ action, job_id }) => (action === 'kill' ? stopping(job_id) : []),
  async run({ action, job_id, ...rest }, context) {
    if (action === 'list') return list(context);
    if (!job_id) throw new QuiverError(`${action} needs job_id. The action list shows the ids.`);
    return action === 'kill' ? stop(job_id, context) : look({ job_id, ...rest }, context);
  },
});

export const jobTools: ToolDefinition<unknown>[] = [bgStart, bgList, bgStatus, bgOutput, bgStop, manageBgJobs];
