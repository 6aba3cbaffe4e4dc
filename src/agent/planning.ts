import { eventsOf, type SessionEvent } from '../core/event.ts';
import { checklist, type PlanStep, stepsIn } from '../core/plan.ts';
import type { Toolbox } from '../selection/toolbox.ts';

export const PLAN_TOOL = 'plan';

/** Plan mode belongs to the message, so it holds however the run is stopped and continued. */
export function isPlanning(events: readonly SessionEvent[]): boolean {
  return eventsOf(events, 'input').at(-1)?.mode === 'plan';
}

export function planOf(events: readonly SessionEvent[]): PlanStep[] {
  return eventsOf(events, 'plan').at(-1)?.steps ?? [];
}

/** What the model has proposed in this run: the plan that it made with the tool, or else the list in its answer. */
export function proposedPlan(run: readonly SessionEvent[], answer: string): PlanStep[] {
  return eventsOf(run, 'plan').at(-1)?.steps ?? stepsIn(answer);
}

const hasPlanTool = (toolbox: Toolbox): boolean => toolbox.permitted.some((tool) => tool.name === PLAN_TOOL);

/** What the model is told with a message that starts plan mode, ends it, or approves its plan. */
export function planNotes(
  mode: 'plan' | 'approved' | undefined,
  events: readonly SessionEvent[],
  toolbox: Toolbox,
): string[] {
  if (mode === 'plan') {
    return [
      'Plan mode: change nothing yet. Read what you need, then answer with your plan as a checklist, one "- [ ] step" a line. The user will approve it first.',
    ];
  }
  if (mode === undefined) return isPlanning(events) ? ['Plan mode is over: you may make changes.'] : [];
  const tick = hasPlanTool(toolbox) ? ` After each, call ${PLAN_TOOL} with its number as step and status done.` : '';
  return [`Plan mode is over. Carry out these steps in order.${tick}`, checklist(planOf(events))];
}
