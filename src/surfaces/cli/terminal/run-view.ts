import type { CallResult } from '../../../agent/call.ts';
import { PLAN_TOOL } from '../../../agent/planning.ts';
import type { RunResult } from '../../../app.ts';
import type { LiveEvent } from '../../../core/event.ts';
import type { Call, Usage } from '../../../core/model.ts';
import { checklist, type PlanStep, stepsIn } from '../../../core/plan.ts';
import { count } from '../../../core/text.ts';
import type { Workspace } from '../../../core/workspace.ts';
import type { AnswerWriter } from './answer.ts';
import { callLine, diffLines, summaryOf } from './calls.ts';
import { receiptLines } from './receipt.ts';
import { fail, note, paint, tell, warn } from './screen.ts';
import { Spinner } from './spinner.ts';
import { inert } from './style.ts';

const DIFF_LINES = 40;

export function usageLine(usages: (Usage | undefined)[]): string {
  const sum = (key: keyof Usage): number => usages.reduce((total, usage) => total + (usage?.[key] ?? 0), 0);
  if (!usages.some(Boolean)) return 'tokens not reported';
  const cached = sum('cached') > 0 ? ` (${count(sum('cached'))} cached)` : '';
  return `${count(sum('input'))} tokens in${cached}, ${count(sum('output'))} out`;
}

export function explainUnattended(tool: string): void {
  warn(
    `${tool} needs approval, and there is no terminal to ask in. To approve in advance, pass --allow ${tool} or --yes.`,
  );
}

/** Shows one run in the terminal as its events arrive. */
export class RunView {
  readonly #calls = new Map<string, Call>();
  readonly #usages: (Usage | undefined)[] = [];
  readonly #unattended = new Set<string>();
  readonly #startedAt = Date.now();
  readonly #spinner: Spinner;
  readonly #answer: AnswerWriter;
  readonly #workspace: Workspace;
  #planning = false;
  #said = '';

  constructor(answer: AnswerWriter, workspace: Workspace) {
    this.#answer = answer;
    this.#workspace = workspace;
    this.#spinner = new Spinner(() => answer.frame());
    this.#spinner.show('Thinking');
  }

  onEvent(event: LiveEvent): void {
    switch (event.type) {
      case 'delta':
        if (event.kind === 'text') this.#say(event.text);
        this.#spinner.show(event.kind === 'text' ? 'Writing' : 'Thinking');
        break;
      case 'reply':
        this.#usages.push(event.usage);
        for (const call of event.calls) this.#calls.set(call.id, call);
        if (event.calls.length === 0) break;
        this.#endAnswer(false);
        break;
      case 'input':
        this.#endAnswer(false);
        this.#planning = event.mode === 'plan';
        this.#spinner.show('Thinking');
        break;
      case 'question':
        this.#endAnswer(false);
        break;
      case 'plan':
        this.#showPlan(event.steps);
        break;
      case 'call_started':
        this.#spinner.show(`${event.call.name} ${summaryOf(event.call)}`);
        break;
      case 'call_finished':
        this.#showResult(event);
        break;
    }
  }

  /** Clears the spinner, whether or not the run got as far as an ending. */
  close(): void {
    this.#spinner.stop();
  }

  /** `sessionId` is absent for a session that is not saved. */
  summarise({ ending, receipt }: RunResult, sessionId: string | undefined): void {
    // A plan that was made with the tool is part of the answer, unless the user has just seen it in a question.
    if (ending.reason === 'planned' && this.#said && receipt.plan && stepsIn(this.#said).length === 0)
      this.#say(`\n\n${checklist(receipt.plan)}`);
    this.#endAnswer(ending.reason === 'done' || ending.reason === 'planned');
    const didAnything =
      this.#usages.length > 0 || ending.reason === 'done' || receipt.changes.length + receipt.unknown.length > 0;
    const plan = ending.reason === 'planned' ? undefined : receipt.plan;
    if (didAnything) tell(receiptLines({ ...receipt, plan }, this.#workspace.show, paint).join('\n'));
    if (ending.reason === 'planned' && sessionId)
      note('The plan awaits approval: `quiver continue` asks for it, and `quiver continue --yes` gives it.');
    for (const tool of this.#unattended) explainUnattended(tool);
    if (ending.reason === 'failed') fail(ending.message ?? 'The run failed.');
    else if (ending.reason === 'interrupted') note('Stopped.');
    else if (ending.message) warn(ending.message + (sessionId ? ' `quiver continue` goes on from here.' : ''));
    if (this.#usages.length === 0) return;
    const seconds = `${((Date.now() - this.#startedAt) / 1000).toFixed(1)} s`;
    note([usageLine(this.#usages), seconds, sessionId && `session ${sessionId}`].filter(Boolean).join(' · '));
  }

  #say(text: string): void {
    this.#said += text;
    this.#answer.add(text);
  }

  #endAnswer(final: boolean): void {
    this.#spinner.stop();
    if (this.#said) this.#answer.end(final);
    this.#said = '';
  }

  /** A plan that awaits approval is shown by its question or with the answer. */
  #showPlan(steps: PlanStep[]): void {
    if (this.#planning || this.#said) return;
    const lines = inert(checklist(steps)).split('\n');
    tell(lines.map((line, index) => `  ${steps[index]?.status === 'done' ? paint('green', line) : line}`).join('\n'));
  }

  #showResult(result: CallResult): void {
    this.#spinner.stop();
    // The checklist has just been shown in its place.
    if (result.name !== PLAN_TOOL || result.outcome !== 'ok')
      tell(callLine(this.#calls.get(result.callId), result, paint));
    for (const change of result.changes?.filter(({ diff }) => diff) ?? []) {
      tell(diffLines(change, this.#workspace.show(change.path), DIFF_LINES, paint).join('\n'));
    }
    if (result.outcome === 'unattended') this.#unattended.add(result.name);
    this.#spinner.show('Thinking');
  }
}
