import * as z from 'zod';

export const MAX_STEPS = 50;

export const StepStatus = z.enum(['pending', 'in_progress', 'done', 'blocked']);

export const PlanStep = z.object({ text: z.string(), status: StepStatus });
export type PlanStep = z.infer<typeof PlanStep>;

const SUFFIX = { pending: '', in_progress: ' (in progress)', done: '', blocked: ' (blocked)' };
const TASK_LINE = /^\s*(?:[-*+]|\d+[.)])\s+\[[ xX]?\]\s+(\S.*)$/;
const NUMBERED_LINE = /^\d+[.)]\s+(\S.*)$/;

/** The plan as a GitHub task list. */
export function checklist(steps: PlanStep[]): string {
  return steps.map(({ text, status }) => `- [${status === 'done' ? 'x' : ' '}] ${text}${SUFFIX[status]}`).join('\n');
}

/** The steps of a plan that a model wrote as text: its task list, or failing that its numbered list. */
export function stepsIn(text: string): PlanStep[] {
  const lines = text.split(/\r?\n/);
  const find = (pattern: RegExp): string[] => lines.flatMap((line) => pattern.exec(line)?.[1]?.trim() ?? []);
  const tasks = find(TASK_LINE);
  return (tasks.length > 0 ? tasks : find(NUMBERED_LINE)).map((step) => ({ text: step, status: 'pending' }));
}
