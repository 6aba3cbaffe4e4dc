import { eventsOf, type LoggedEvent } from '../core/event.ts';
import type { Message, ModelRequest, ToolSpec } from '../core/model.ts';
import type { StoredPicture } from '../core/picture.ts';
import { estimateTokens } from '../core/tokens.ts';
import { specTokens } from '../core/tool-spec.ts';
import { specFor } from '../selection/offer.ts';
import type { Toolbox } from '../selection/toolbox.ts';
import { messagesOf } from './messages.ts';
import { PICTURE_TOKENS } from './pictures.ts';

/** What a chat template puts around each message and each call. */
const FRAME_TOKENS = 8;
const MAX_CORRECTION = 3;

export function requestFor(
  events: readonly LoggedEvent[],
  tools: ToolSpec[],
  toolbox: Toolbox,
  sees = true,
): ModelRequest<StoredPicture> {
  const permitted = (name: string): ToolSpec | undefined => {
    const tool = toolbox.lookUp(name);
    return tool && !toolbox.refusal(tool) ? specFor(tool, toolbox) : undefined;
  };
  return {
    system: eventsOf(events, 'system')[0]?.text ?? '',
    tools,
    messages: messagesOf(events, permitted, sees),
    permitted,
  };
}

function messageTokens(message: Message<unknown>): number {
  const own = FRAME_TOKENS + estimateTokens(message.text);
  if (message.role !== 'assistant') return own + (message.pictures?.length ?? 0) * PICTURE_TOKENS;
  const calls = message.calls.reduce((sum, call) => sum + FRAME_TOKENS + estimateTokens(JSON.stringify(call)), 0);
  return own + calls + (message.replay ? estimateTokens(message.reasoning ?? '') : 0);
}

export function tokensOf({ system, tools, messages }: ModelRequest<unknown>): number {
  const schemas = tools.reduce((sum, spec) => sum + specTokens(spec), 0);
  return estimateTokens(system) + schemas + messages.reduce((sum, message) => sum + messageTokens(message), 0);
}

/** By how much this model's tokenizer and template exceeded the estimate when it last reported a count. */
export function correctionFor(model: string, events: readonly LoggedEvent[]): number {
  const last = eventsOf(events, 'reply').findLast((reply) => reply.model === model && reply.usage && reply.estimate);
  return Math.min(MAX_CORRECTION, Math.max(1, (last?.usage?.input ?? 0) / (last?.estimate ?? 1)));
}
