import type { Message, ModelRequest } from '../../core/model.ts';
import { base64Of } from '../../core/picture.ts';
import type { Target } from '../remote/dialect.ts';

function wireMessage(message: Message): object {
  if (message.role === 'user') {
    const images = message.pictures?.map(base64Of) ?? [];
    return { role: 'user', content: message.text, ...(images.length > 0 && { images }) };
  }
  if (message.role === 'tool') {
    return { role: 'tool', content: message.text, tool_name: message.name, tool_call_id: message.callId };
  }
  const calls = message.calls.map(({ id, name, arguments: input }) => ({ id, function: { name, arguments: input } }));
  return {
    role: 'assistant',
    content: message.text,
    ...(message.replay && { thinking: message.reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

export function requestBody({ system, tools, messages, maxOutput }: ModelRequest, target: Target): object {
  return {
    model: target.model,
    stream: true,
    think: target.thinking,
    // Asks for an error where Ollama would silently drop the oldest messages. Older versions ignore it.
    truncate: false,
    options: { num_ctx: target.window, num_predict: maxOutput },
    ...(tools.length > 0 && { tools: tools.map((spec) => ({ type: 'function', function: spec })) }),
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...messages.map(wireMessage)],
  };
}
