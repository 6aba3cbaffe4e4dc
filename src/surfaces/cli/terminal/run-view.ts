import type { CallResult } from '../../../agent/call.ts';
import type { Ending } from '../../../agent/loop.ts';
import type { LiveEvent } from '../../../core/event.ts';
import type { Call, Usage } from '../../../core/model.ts';
import { count } from '../../../core/text.ts';
import type { Workspace } from '../../../core/workspace.ts';
import type { AnswerWriter } from './answer.ts';
import { callLine, diffLines, summaryOf } from './calls.ts';
import { fail, note, paint, tell, warn } from './screen.ts';
import { Spinner } from './spinner.ts';

const DIFF_LINES = 40;

export function usageLine(usages: (Usage | undefined)[]): string {
  const sum = (key: keyof Usage): number => usages.reduce((total, usage) => total + (usage?.[key] ?? 0), 0);
  if (!usages.some(Boolean)) return 'tokens not reported';
  const cached = sum('cached') > 0 ? ` (${count(sum('cached'))} cached)` : '';
  return `${count(sum('input'))} tokens in${cached}, ${count(sum('output'))} out`;
}

export function explainUnattended(tool: string): void {
  warn(`${tool} needs approval, and there is no terminal to ask in. To approve such calls in advance, pass --yes.`);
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

  constructor(answer: AnswerWriter, workspace: Workspace) {
    this.#answer = answer;
    this.#workspace = workspace;
    this.#spinner = new Spinner(() => answer.frame());
    this.#spinner.show('Thinking');
  }

  onEvent(event: LiveEvent): void {
    switch (event.type) {
      case 'delta':
        if (event.kind === 'text') this.#answer.add(event.text);
        this.#spinner.show(event.kind === 'text' ? 'Writing' : 'Thinking');
        break;
      case 'reply':
        this.#usages.push(event.usage);
        for (const call of event.calls) this.#calls.set(call.id, call);
        if (event.calls.length === 0) break;
        this.#spinner.stop();
        this.#answer.end(false);
        break;
      case 'question':
        this.#spinner.stop();
        break;
      case 'call_started':
        this.#spinner.show(`${event.call.name} ${summaryOf(event.call)}`);
        break;
      case 'call_finished':
        this.#showResult(event);
        break;
      case 'end':
        this.#spinner.stop();
        this.#answer.end(event.reason === 'done');
        break;
    }
  }

  /** Clears the spinner, whether or not the run got as far as an ending. */
  close(): void {
    this.#spinner.stop();
  }

  /** `sessionId` is absent for a session that is not saved. */
  summarise(ending: Ending, sessionId: string | undefined): void {
    for (const tool of this.#unattended) explainUnattended(tool);
    if (ending.reason === 'failed') fail(ending.message ?? 'The run failed.');
    else if (ending.reason === 'interrupted') note('Stopped.');
    else if (ending.message) warn(ending.message + (sessionId ? ' `quiver continue` goes on from here.' : ''));
    if (this.#usages.length === 0) return;
    const seconds = `${((Date.now() - this.#startedAt) / 1000).toFixed(1)} s`;
    note([usageLine(this.#usages), seconds, sessionId && `session ${sessionId}`].filter(Boolean).join(' · '));
  }

  #showResult(result: CallResult): void {
    this.#spinner.stop();
    tell(callLine(this.#calls.get(result.callId), result, paint));
    for (const change of result.changes ?? []) {
      tell(diffLines(change, this.#workspace.show(change.path), DIFF_LINES, paint).join('\n'));
    }
    if (result.outcome === 'unattended') this.#unattended.add(result.name);
    this.#spinner.show('Thinking');
  }
}
