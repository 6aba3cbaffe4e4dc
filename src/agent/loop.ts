import { messageOf } from '../core/errors.ts';
import { type Bus, type EventOf, eventsOf } from '../core/event.ts';
import type { Model } from '../core/model.ts';
import type { Verdict } from '../core/question.ts';
import { plural } from '../core/text.ts';
import { finishCall, runCalls } from './call.ts';
import { lastTurns, messagesOf } from './history.ts';
import { nextOffer } from './offering.ts';
import { isPlanning, proposedPlan } from './planning.ts';
import { settleOpenCalls } from './recovery.ts';
import { type ResolvedCall, resolveCall } from './resolve-call.ts';
import type { CallScope } from './scope.ts';
import { recordMessage, type UserMessage } from './turn.ts';

export interface RunScope extends CallScope {
  model: Model;
  bus: Bus;
  limits: { rounds: number; toolCalls: number };
  timeZone: string | undefined;
}

export type Ending = EventOf<'end'>;
type Stop = Omit<Ending, 'type'>;

/** Gets and logs the model's next reply. What it had said when the user stopped it is kept. */
async function nextReply(scope: RunScope): Promise<{ text: string; cutOff: boolean; calls: ResolvedCall[] }> {
  const { log, model, signal, toolbox } = scope;
  const { specs, change } = nextOffer(log.events, toolbox, model.contextWindow);
  if (change) await log.append(change);
  const request = {
    system: eventsOf(log.events, 'system')[0]?.text ?? '',
    tools: specs,
    messages: messagesOf(log.events),
  };
  const said = { text: '', reasoning: '' };
  const { calls: written, ...reply } = await model
    .generate(request, {
      signal,
      onDelta(delta) {
        said[delta.kind] += delta.text;
        scope.bus.publish(log.id, { type: 'delta', ...delta });
      },
    })
    .catch(async (error: unknown) => {
      if (signal.aborted && said.text)
        await log.append({ type: 'reply', model: model.name, ...said, calls: [], cutOff: true });
      throw error;
    });
  const calls = written.map((call, index) => resolveCall(call, toolbox, reply.cutOff && index === written.length - 1));
  await log.append({ type: 'reply', model: model.name, ...reply, calls: calls.map(({ call }) => call) });
  return { ...reply, calls };
}

/** The model's answer to the latest message, if it has given one. */
function answerOf({ log }: RunScope): string | undefined {
  const reply = eventsOf(lastTurns(log.events, 1), 'reply').at(-1);
  return reply && reply.calls.length === 0 && !reply.cutOff && reply.text.trim() ? reply.text : undefined;
}

/** Rounds of one model reply and its calls, until the model answers or a limit is reached. */
async function rounds(scope: RunScope): Promise<Stop> {
  const { limits, signal } = scope;
  let callsLeft = limits.toolCalls;
  for (let round = 0; round < limits.rounds; round++) {
    signal.throwIfAborted();
    const { text, cutOff, calls } = await nextReply(scope);
    if (calls.length === 0) {
      if (cutOff) return { reason: 'max_output', message: 'The model ran out of room before it finished its answer.' };
      return text.trim() ? { reason: 'done' } : { reason: 'failed', message: 'The model gave an empty reply.' };
    }
    await runCalls(calls.slice(0, callsLeft), scope);
    for (const { call } of calls.slice(callsLeft)) {
      await finishCall(call, { outcome: 'skipped', text: 'Not run: the limit on tool calls was reached.' }, scope);
    }
    signal.throwIfAborted();
    callsLeft -= calls.length;
    if (callsLeft < 0) {
      const message = `Stopped unfinished at the limit of ${plural(limits.toolCalls, 'tool call')} (max_tool_calls).`;
      return { reason: 'max_tool_calls', message };
    }
  }
  return {
    reason: 'max_rounds',
    message: `Stopped unfinished at the limit of ${plural(limits.rounds, 'round')} (max_rounds).`,
  };
}

/** Puts the plan of a planning run to the user. Returns the message to go on with, or else how the run ends. */
async function reviewPlan(scope: RunScope, approved: boolean): Promise<UserMessage | Stop> {
  const { log, asker, signal } = scope;
  const run = lastTurns(log.events, 1);
  const steps = proposedPlan(run, answerOf(scope) ?? '');
  if (steps.length === 0) return { reason: 'done' };
  if (eventsOf(run, 'plan').length === 0) await log.append({ type: 'plan', steps });
  let answer: Verdict = approved ? { kind: 'once' } : { kind: 'no', reason: '' };
  if (asker && !approved) {
    const question = { kind: 'plan' as const, steps };
    await log.append({ type: 'question', question });
    answer = await asker.review(question, signal);
    await log.append({ type: 'answer', answer });
  }
  if (answer.kind !== 'no') return { text: 'I approve the plan.', mode: 'approved' };
  return answer.reason ? { text: answer.reason, mode: 'plan' } : { reason: 'planned' };
}

async function work(message: UserMessage | undefined, approvesPlan: boolean, scope: RunScope): Promise<Stop> {
  // A plan can be approved in advance only once the user has been shown it.
  let approved =
    approvesPlan &&
    !message &&
    scope.log.events.findLast(({ type }) => type === 'end' || type === 'input')?.type === 'end' &&
    answerOf(scope) !== undefined;
  await runCalls(await settleOpenCalls(scope, !message), scope);
  for (let next = message; ; approved = false) {
    if (next) await recordMessage(next, scope.timeZone, scope);
    const earlier = answerOf(scope);
    if (earlier && !approved) scope.bus.publish(scope.log.id, { type: 'delta', kind: 'text', text: earlier });
    const stop: Stop = earlier ? { reason: 'done' } : await rounds(scope);
    if (stop.reason !== 'done' || !isPlanning(scope.log.events)) return stop;
    const outcome = await reviewPlan(scope, approved);
    if ('reason' in outcome) return outcome;
    next = outcome;
  }
}

/**
 * Answers `message`, or with none goes on from where the session stopped. However it ends, the reason is logged and
 * returned; it rejects only when the log cannot be written.
 */
export async function runAgent(
  message: UserMessage | undefined,
  scope: RunScope,
  { approvesPlan = false } = {},
): Promise<Ending> {
  const stop = await work(message, approvesPlan, scope).catch(async (error: unknown): Promise<Stop> => {
    await settleOpenCalls(scope, false);
    return scope.signal.aborted
      ? { reason: 'interrupted' }
      : { reason: 'failed', message: scope.redact.all(messageOf(error)) };
  });
  const ending: Ending = { type: 'end', ...stop };
  await scope.log.append(ending);
  return ending;
}
