import { messageOf } from '../core/errors.ts';
import { type Bus, type EventOf, eventsOf } from '../core/event.ts';
import type { Model, ModelReply } from '../core/model.ts';
import { plural } from '../core/text.ts';
import { finishCall, runCalls } from './call.ts';
import { messagesOf } from './history.ts';
import { nextOffer } from './offering.ts';
import { resolveCall } from './resolve-call.ts';
import type { CallScope } from './scope.ts';
import { recordMessage, settleOpenCalls, type UserMessage } from './turn.ts';

export interface RunScope extends CallScope {
  model: Model;
  bus: Bus;
  limits: { rounds: number; toolCalls: number };
  timeZone: string | undefined;
}

export type Ending = EventOf<'end'>;

/** Asks the model for its next reply. What it had said when the user stopped it is kept. */
async function askModel(scope: RunScope): Promise<ModelReply> {
  const { log, model, signal } = scope;
  const { specs, change } = nextOffer(log.events, scope.toolbox, model.contextWindow);
  if (change) await log.append(change);
  const system = eventsOf(log.events, 'system')[0]?.text ?? '';
  const said = { text: '', reasoning: '' };
  try {
    return await model.generate(
      { system, tools: specs, messages: messagesOf(log.events) },
      {
        signal,
        onDelta(delta) {
          said[delta.kind] += delta.text;
          scope.bus.publish(log.id, { type: 'delta', ...delta });
        },
      },
    );
  } catch (error) {
    if (signal.aborted && said.text) await log.append({ type: 'reply', model: model.name, ...said, calls: [] });
    throw error;
  }
}

/** Rounds of one model reply and its calls, until the model answers or a limit is reached. */
async function rounds(scope: RunScope): Promise<Omit<Ending, 'type'>> {
  const { log, model, limits, signal } = scope;
  let callsLeft = limits.toolCalls;
  for (let round = 0; round < limits.rounds; round++) {
    const { text, reasoning, usage, cutOff, calls: written } = await askModel(scope);
    const calls = written.map((call, index) =>
      resolveCall(call, scope.toolbox, cutOff && index === written.length - 1),
    );
    await log.append({
      type: 'reply',
      model: model.name,
      text,
      reasoning,
      calls: calls.map(({ call }) => call),
      usage,
    });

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
  const message = `Stopped unfinished at the limit of ${plural(limits.rounds, 'round')} (max_rounds).`;
  return { reason: 'max_rounds', message };
}

/**
 * One run: answers `message`, or with none goes on from where the session stopped. However it ends, the reason is
 * logged and returned; it rejects only when the log cannot be written.
 */
export async function runAgent(message: UserMessage | undefined, scope: RunScope): Promise<Ending> {
  await settleOpenCalls(scope);
  if (message) await recordMessage(message, scope.timeZone, scope);
  const ending = await rounds(scope).catch((error: unknown): Omit<Ending, 'type'> => {
    return scope.signal.aborted
      ? { reason: 'interrupted' }
      : { reason: 'failed', message: scope.redact(messageOf(error)) };
  });
  const event: Ending = { type: 'end', ...ending };
  await scope.log.append(event);
  return event;
}
