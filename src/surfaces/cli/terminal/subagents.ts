import type { Change } from '../../../core/change.ts';
import { advance, type SubagentState, shortfallOf } from '../../../core/delegated.ts';
import { type EventOf, eventsOf } from '../../../core/event.ts';
import { inert } from '../../../core/inert.ts';
import { oneLine } from '../../../core/text.ts';
import { callLine, summaryOf } from './calls.ts';
import { note, paint, tell } from './screen.ts';

const titleOf = ({ agent, goal }: SubagentState, chars: number): string => `[${agent}] ${inert(oneLine(goal, chars))}`;

/** A line for each step and outcome of a run's sub-agents, and a live row for each that is still at work. */
export class SubagentsView {
  #callId = '';
  #states: SubagentState[] = [];
  readonly #showChange: (change: Change) => void;

  constructor(showChange: (change: Change) => void) {
    this.#showChange = showChange;
  }

  onEvent(relayed: EventOf<'subagent'>): void {
    if (relayed.callId !== this.#callId) [this.#callId, this.#states] = [relayed.callId, []];
    const [{ event }, state] = [relayed, advance(this.#states, relayed)];
    if (!state) return;
    if (event.type === 'task') {
      note(`▸ ${titleOf(state, 100)}`);
    } else if (event.type === 'call_finished') {
      const calls = eventsOf(state.events, 'reply').at(-1)?.calls;
      const call = calls?.find(({ id }) => id === event.callId);
      tell(`  ${paint('dim', `[${state.agent}]`)} ${callLine(call, event, paint)}`);
      for (const change of event.changes ?? []) this.#showChange(change);
    } else if (event.type === 'end') {
      const shortfall = shortfallOf(event);
      const why = shortfall ? paint('red', ` — ${inert(oneLine(shortfall, 120))}`) : '';
      tell(`${shortfall ? paint('red', '✗') : paint('green', '✓')} ${titleOf(state, 60)}${why}`);
    }
  }

  rows(): string[] {
    return this.#states.flatMap((state) => {
      const { started, step, end } = state;
      const doing = step ? `${step.name} ${summaryOf(step)}` : started ? 'Thinking' : 'Waiting for its turn';
      return end ? [] : `  ${titleOf(state, 36)} ${paint('dim', `· ${doing}`)}`;
    });
  }
}
