import * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';
import { checklist, MAX_STEPS, type PlanStep, StepStatus } from '../../core/plan.ts';
import { oneLine } from '../../core/text.ts';
import { defineTool, type ToolResult } from '../../core/tool.ts';

const MAX_STEP_CHARS = 500;
const LIST_MARKER = /^(?:[-*] |\d+[.)] )?(?:\[[ xX]?\] )?/;

function report(steps: PlanStep[], closing = ''): ToolResult {
  const numbered = checklist(steps)
    .split('\n')
    .map((line, index) => `${index + 1}. ${line.slice(2)}`);
  return { text: [...numbered, closing].join('\n').trim(), data: { steps } };
}

export const plan = defineTool({
  name: 'plan',
  description:
    'Keep a checklist for a task of several steps. Give steps to create it, step and status to update it, or nothing to read it.',
  input: z.object({
    action: z.enum(['create', 'update', 'read']).optional(),
    steps: z.array(z.string().trim().min(1).max(MAX_STEP_CHARS)).min(1).max(MAX_STEPS).optional(),
    step: z.int().optional().describe('From 1'),
    status: StepStatus.optional(),
  }),
  effects: () => [{ kind: 'converse' }],
  async run({ action, steps: texts, step, status = 'done' }, { plan }) {
    if (action === 'create' || (texts && step === undefined && action !== 'read')) {
      if (!texts) throw new QuiverError('To create a plan, give steps: a list of short texts.');
      const steps = texts.map(
        (text): PlanStep => ({ text: oneLine(text, MAX_STEP_CHARS).replace(LIST_MARKER, ''), status: 'pending' }),
      );
      await plan.write(steps);
      return report(
        steps,
        plan.awaitsApproval() ? 'Now answer in a sentence and stop. The user will review the plan.' : '',
      );
    }
    const current = plan.read();
    if (current.length === 0) throw new QuiverError('There is no plan yet. Give steps to create one.');
    if (action === 'read' || (step === undefined && action === undefined)) return report(current);
    if (plan.awaitsApproval()) throw new QuiverError('No step can be worked on before the user approves the plan.');
    if (step === undefined || !current[step - 1])
      throw new QuiverError(`Give step as a number from 1 to ${current.length}.`);
    const steps = current.map((entry, index) => (index === step - 1 ? { ...entry, status } : entry));
    await plan.write(steps);
    return report(steps);
  },
});
