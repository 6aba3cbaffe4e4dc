import { eventsOf, type LoggedEvent } from '../core/event.ts';
import type { ModelReply } from '../core/model.ts';
import { lastTurns, sinceLastWord } from './history.ts';
import { isPlanning, planOf } from './planning.ts';

export const NUDGE_AT = 3;
export const STOP_AT = 6;

/** Durations and times of day, which differ between two runs of a command that show nothing new. */
const TIMES = /\b\d{1,9}(\.\d{1,9})? ?(ms|s|secs?|seconds)\b|\d\d:\d\d:\d\d(\.\d{1,9})?/g;

export interface Repetition {
  tool: string;
  times: number;
  failing: boolean;
}

/**
 * The call of the last round that has been repeated most without anything being gained. A call that fails counts
 * until something new has been changed. One that works counts while it gives the same result and nothing new happens
 * in between, which is how a cycle of any length shows.
 */
export function repetitionOf(events: readonly LoggedEvent[]): Repetition | undefined {
  const run = sinceLastWord(events);
  const results = new Map(eventsOf(run, 'call_finished').map((result) => [result.callId, result]));
  const [failures, successes, seen] = [new Map<string, number>(), new Map<string, number>(), new Set<string>()];
  let worst: Repetition | undefined;
  for (const { calls } of eventsOf(run, 'reply')) {
    const round = new Set<string>();
    worst = undefined;
    for (const { id, name, arguments: given } of calls) {
      const result = results.get(id);
      // Waiting for a job that is still running gains nothing either, and is no fault.
      if (result?.data?.polling === true) continue;
      const failing = result?.outcome !== 'ok';
      const entries = Object.entries(given).sort(([a], [b]) => (a < b ? -1 : 1));
      const key = JSON.stringify([
        name,
        entries,
        failing || result.text.replace(result.artifact ?? '', '').replace(TIMES, ''),
      ]);
      if (round.has(key)) continue;
      round.add(key);
      if (!seen.has(key)) successes.clear();
      if (!seen.has(key) && !failing && result.changes?.length) failures.clear();
      seen.add(key);
      const counts = failing ? failures : successes;
      const times = (counts.get(key) ?? 0) + 1;
      counts.set(key, times);
      if (times > (worst?.times ?? 0)) worst = { tool: name, times, failing };
    }
  }
  return worst;
}

export function repetitionNudge({ tool, times, failing }: Repetition): string {
  const what = failing
    ? `This ${tool} call has now failed ${times} times`
    : `You have made this ${tool} call ${times} times with the same result`;
  return `${what}. Do not repeat it. Try something different, or tell the user what stops you.`;
}

const NUDGES = {
  misplaced: 'A call inside your reasoning does not run. Make the call now, outside it.',
  empty: 'Your reply was empty. Make the next call, or answer the user.',
  announced: 'You announced a step and made no call. Make the call now, or give your answer.',
  unfinished:
    'The plan still has open steps. Carry on with the next, or mark it done or blocked. Then give your whole answer.',
};

/** What to tell a model that made no call and yet has not finished. Each thing is said once between calls. */
export function stallNudge(
  reply: Pick<ModelReply, 'text' | 'callInReasoning'>,
  events: readonly LoggedEvent[],
): string | undefined {
  const run = sinceLastWord(events);
  const sinceCall = run.slice(run.findLastIndex(({ type }) => type === 'call_finished') + 1);
  const text = reply.text.trim();
  const unsaid = (nudge: string, within: readonly LoggedEvent[]): string | undefined =>
    eventsOf(within, 'nudge').some((event) => event.text === nudge) ? undefined : nudge;
  if (!text)
    return eventsOf(sinceCall, 'nudge').length > 0
      ? undefined
      : reply.callInReasoning
        ? NUDGES.misplaced
        : NUDGES.empty;
  if (text.endsWith(':')) return unsaid(NUDGES.announced, sinceCall);
  const tracking = eventsOf(lastTurns(events, 1), 'plan').length > 0 && !isPlanning(events);
  const steps = planOf(events);
  const working =
    steps.some(({ status }) => status !== 'pending') || eventsOf(run, 'call_finished').some((it) => it.changes?.length);
  const open = steps.some(({ status }) => status === 'pending' || status === 'in_progress');
  // A question to the user is a good reason to stop, and so is a plan that was only asked for.
  return tracking && working && open && !text.endsWith('?') ? unsaid(NUDGES.unfinished, run) : undefined;
}
