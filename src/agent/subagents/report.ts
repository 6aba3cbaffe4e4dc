import { unfolded } from '../../core/delegated.ts';
import { eventsOf, type LoggedEvent } from '../../core/event.ts';
import type { TaskReport } from '../../core/subagents.ts';
import { joined } from '../../core/text.ts';
import { receiptOf } from '../receipt.ts';

/** What a sub-agent's log says of its work. `whole` is its answer and then each of its steps. */
export function findingsOf(
  events: readonly LoggedEvent[],
): Omit<TaskReport, 'agent' | 'goal' | 'ending' | 'artifact'> & { whole: string } {
  const { changes, refused } = receiptOf(events);
  const results = eventsOf(unfolded(events), 'call_finished');
  const replies = eventsOf(events, 'reply');
  const calls = new Map(replies.flatMap((reply) => reply.calls).map((call) => [call.id, call.arguments]));
  const summary = replies.findLast(({ text }) => text.trim())?.text.trim() ?? '';
  const steps = eventsOf(events, 'call_finished').map(
    ({ callId, name, outcome, text }, index) =>
      `Step ${index + 1}: ${name} ${JSON.stringify(calls.get(callId))} (${outcome})\n${text}`,
  );
  return {
    summary,
    changes,
    refused: [...new Set(refused.map(({ result }) => result.name))],
    items: results.flatMap((result) => (result.changes?.length ? (result.items ?? []) : [])),
    marks: [...new Set(results.flatMap(({ marks = [] }) => marks))],
    whole: joined(summary || '(No answer.)', ...steps),
  };
}
