import type { Call, Message, ModelRequest } from '../../core/model.ts';
import { base64Of, type Picture } from '../../core/picture.ts';
import type { Target } from '../remote/dialect.ts';
import { wellFormedJson } from '../remote/endpoint.ts';
import type { Quirks } from '../remote/quirks.ts';
import { type Fields, Kept } from './kept.ts';

type Reply = Extract<Message, { role: 'assistant' }>;

/** What Google documents for a call that Gemini did not make itself. */
const UNSIGNED = { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } };

function wireCalls(calls: Call[], kept: Kept, quirks: Quirks): Fields[] {
  return calls.map((call, index) => ({
    ...(quirks.signedCalls && index === 0 && UNSIGNED),
    ...kept.calls?.[index]?.opaque,
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: wellFormedJson(call.arguments) },
  }));
}

function reasoningFields({ text, reasoning, calls }: Reply, kept: Kept): Fields {
  if (kept.details) {
    // A detail names its call by the provider's id, which Quiver's own has replaced.
    const ids = new Map<unknown, string | undefined>(kept.calls?.map(({ id }, index) => [id, calls[index]?.id]));
    return { reasoning_details: kept.details.map((detail) => ({ ...detail, id: ids.get(detail.id) ?? detail.id })) };
  }
  if (!kept.field || !reasoning) return {};
  if (kept.field !== 'content') return { [kept.field]: reasoning };
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: reasoning }] };
  return { content: text ? [thinking, { type: 'text', text }] : [thinking] };
}

function userContent(text: string, pictures: Picture[] = []): string | Fields[] {
  if (pictures.length === 0) return text;
  const urls = pictures.map((picture) => `data:${picture.type};base64,${base64Of(picture)}`);
  return [...urls.map((url) => ({ type: 'image_url', image_url: { url } })), { type: 'text', text }];
}

function wireMessage(message: Message, quirks: Quirks): Fields {
  if (message.role === 'user') return { role: 'user', content: userContent(message.text, message.pictures) };
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  const kept = Kept.safeParse(message.replay?.data).data ?? {};
  return {
    role: 'assistant',
    content: message.text,
    ...(quirks.pastReasoning === 'required' && { reasoning_content: '' }),
    ...(quirks.pastReasoning !== 'refused' && reasoningFields(message, kept)),
    ...(message.calls.length > 0 && { tool_calls: wireCalls(message.calls, kept, quirks) }),
  };
}

function thinkingFields(on: boolean, { thinkingSwitch, effort }: Quirks): Fields {
  switch (thinkingSwitch) {
    case 'reasoning':
      return { reasoning: { enabled: on } };
    case 'reasoning_effort':
      return { reasoning_effort: on ? (effort ?? 'medium') : 'none' };
    case 'thinking':
      return { thinking: { type: on ? 'enabled' : 'disabled' } };
    default:
      return { chat_template_kwargs: { enable_thinking: on } };
  }
}

/** The body of a streamed chat completion. The messages come last, so that a request extends the one before. */
export function requestBody({ system, tools, messages, maxOutput }: ModelRequest, target: Target): object {
  const { model, thinking, quirks } = target;
  return {
    model,
    stream: true,
    ...(!quirks.noStreamOptions && { stream_options: { include_usage: true } }),
    ...(maxOutput && { [quirks.outputField ?? 'max_tokens']: maxOutput }),
    ...(thinking !== undefined && thinkingFields(thinking, quirks)),
    ...(tools.length > 0 && { tools: tools.map((spec) => ({ type: 'function', function: spec })) }),
    messages: [
      ...(system ? [{ role: 'system', content: system }] : []),
      ...messages.map((message) => wireMessage(message, quirks)),
    ],
  };
}
