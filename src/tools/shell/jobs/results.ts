import { QuiverError } from '../../../core/errors.ts';
import { describeJob, type ShellJob } from '../../../core/shell-job.ts';
import { byteSize, oneLine } from '../../../core/text.ts';
import type { ToolContext, ToolResult } from '../../../core/tool.ts';
import { sandboxAdvice } from '../advice.ts';
import { OUTPUT_CHARS } from '../execute.ts';

/** How long a look waits when the model has just looked at the same job. */
const REPEAT_SECONDS = 10;
const STATUS_BYTES = 600;
const LISTED_ENDED = 10;

const dataOf = ({ id, command, end }: ShellJob): Record<string, unknown> => ({
  job_id: id,
  command,
  status: end?.status ?? 'running',
  exitCode: end?.exitCode,
});

/** A job's state, over a page of its output. */
export function show(job: ShellJob, { jobs, maxChars }: ToolContext, since?: number, bytes = OUTPUT_CHARS): ToolResult {
  const { id, end, sandboxed, network } = job;
  const { text, from, next, first, size } = jobs.read(id, since, Math.min(bytes, maxChars - 700));
  if (since !== undefined && since > size)
    throw new QuiverError(`since is past the end of the output, which is at ${size}. Leave it out for the latest.`);
  const dropped = since === undefined ? 0 : from - since;
  const failed = end?.status === 'exited' && end.exitCode !== 0;
  const lines = [
    `Job ${id}: ${describeJob(job)}.`,
    dropped > 0 && `[${byteSize(dropped)} of older output were not kept]`,
    since === undefined && from > first && `[For earlier output, call bg_output with since: ${first}]`,
    text.trimEnd() || (since ? '(no new output)' : '(no output)'),
    ...(end?.notes ?? []),
    ...(sandboxed ? sandboxAdvice(text, { network, failed }) : []),
    (!end || next < size) && `[For ${next < size ? 'more' : 'later'} output, call bg_output with since: ${next}]`,
  ];
  return { text: lines.filter(Boolean).join('\n'), data: { ...dataOf(job), output: text, next, dropped } };
}

export const showBriefly = (job: ShellJob, context: ToolContext): ToolResult =>
  show(job, context, undefined, STATUS_BYTES);

/** A model that asks again about a running job is made to wait, so that its polling takes few rounds. */
function patience(id: string, { session }: ToolContext): number {
  const turn = session.events.slice(session.events.findLastIndex(({ type }) => type === 'input') + 1);
  const looked = turn.some((it) => it.type === 'call_finished' && it.data?.job_id === id && it.data.polling);
  return looked ? REPEAT_SECONDS : 0;
}

export interface Look {
  job_id: string;
  since?: number;
  wait?: number;
}

/** Waits for the end, or with `since` for output past it. `polling` tells the stuck detector that to ask again is right. */
export async function look({ job_id, since, wait }: Look, context: ToolContext, shown = show): Promise<ToolResult> {
  const ms = (wait || patience(job_id, context)) * 1000;
  const job = await context.jobs.wait(job_id, { ms, past: since, signal: context.signal });
  const result = shown(job, context, since);
  return { ...result, data: { ...result.data, polling: !job.end } };
}

export async function stop(id: string, context: ToolContext): Promise<ToolResult> {
  return showBriefly(await context.jobs.stop(id, 'on request'), context);
}

export function list({ jobs, workspace }: ToolContext): ToolResult {
  const all = jobs.list().reverse();
  const shown = [...all.filter(({ end }) => !end), ...all.filter(({ end }) => end).slice(0, LISTED_ENDED)];
  const lines = shown.map((job) => {
    const place = job.workspace === workspace.root ? '' : ` in ${job.workspace}`;
    return `${job.id}: ${oneLine(job.command, 80)}${place} (${describeJob(job)})`;
  });
  if (all.length > shown.length) lines.push(`[And ${all.length - shown.length} older ones that have ended]`);
  return { text: lines.join('\n') || 'There are no jobs.', data: { jobs: shown.map(dataOf) } };
}
