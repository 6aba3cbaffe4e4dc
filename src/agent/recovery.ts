import { eventsOf } from '../core/event.ts';
import type { Call } from '../core/model.ts';
import { finishCall, refusal } from './call.ts';
import { type ResolvedCall, resolveCall } from './resolve-call.ts';
import type { CallScope } from './scope.ts';

const UNKNOWN = 'Outcome unknown: Quiver stopped during this call. Check before you repeat it.';

/**
 * Deals with the calls that a crash left without a result. One that started is never run again; a question that was
 * waiting has done nothing yet, and does not count as started. With `goOn`, those that never started are returned to
 * be run, unless the fate of an earlier one is unknown.
 */
export async function settleOpenCalls(scope: CallScope, goOn: boolean): Promise<ResolvedCall[]> {
  const { events } = scope.log;
  const outcomes = new Map(eventsOf(events, 'call_finished').map((result) => [result.callId, result.outcome]));
  const started = new Set(eventsOf(events, 'call_started').map((event) => event.call.id));
  const clarifying = new Set(
    eventsOf(events, 'question').map((event) => event.question.kind === 'clarify' && event.callId),
  );
  const answers = new Map(eventsOf(events, 'answer').map((event) => [event.callId, event.answer]));
  const open: Call[] = [];
  let safe = goOn;
  for (const call of eventsOf(events, 'reply').at(-1)?.calls ?? []) {
    const answer = answers.get(call.id);
    if (outcomes.has(call.id)) {
      safe &&= outcomes.get(call.id) !== 'unknown';
    } else if (started.has(call.id) && !clarifying.has(call.id)) {
      safe = false;
      await finishCall(call, { outcome: 'unknown', text: UNKNOWN }, scope);
    } else if (answer?.kind === 'no') {
      await finishCall(call, refusal(answer.reason), scope);
    } else if (safe) {
      open.push(call);
    } else {
      await finishCall(call, { outcome: 'skipped', text: 'Not run: Quiver stopped before this call.' }, scope);
    }
  }
  return open.map((call) => ({ ...resolveCall(call, scope.toolbox), call }));
}
