import type { Message, ModelRequest } from '../../core/model.ts';

function wireMessage(message: Message): Record<string, unknown> {
  if (message.role === 'user') return { role: 'user', content: message.text };
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  const calls = message.calls.map((call) => ({
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(call.arguments, wellFormed) },
  }));
  return { role: 'assistant', content: message.text, ...(calls.length > 0 && { tool_calls: calls }) };
}

/** Servers reject a whole request over one lone surrogate. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed() : value;
}

/** The body of a streamed chat completion. */
export function requestBody(model: string, { system, tools, messages }: ModelRequest): string {
  const body = {
    model,
    stream: true,
    stream_options: { include_usage: true },
    ...(tools.length > 0 && { tools: tools.map((spec) => ({ type: 'function', function: spec })) }),
    messages: [{ role: 'system', content: system }, ...messages.map(wireMessage)],
  };
  return JSON.stringify(body, wellFormed);
}
