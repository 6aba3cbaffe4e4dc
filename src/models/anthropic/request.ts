import type { Call, Message, ModelRequest } from '../../core/model.ts';
import { base64Of, type Picture } from '../../core/picture.ts';
import type { Target } from '../remote/dialect.ts';
import { isThought, Layout } from './blocks.ts';

/** The API demands a cap. Thinking counts towards it. */
const DEFAULT_OUTPUT = 32_000;
const MIN_BUDGET = 1024;
const BREAKPOINT = { cache_control: { type: 'ephemeral' } };

type Block = { type: string } & Record<string, unknown>;

interface Turn {
  role: 'user' | 'assistant';
  content: Block[];
}

/** The API rejects a block of blank text. */
const textBlocks = (text: string): Block[] => (text.trim() ? [{ type: 'text', text }] : []);
const callBlock = ({ id, name, arguments: input }: Call): Block => ({ type: 'tool_use', id, name, input });
const imageBlock = (picture: Picture): Block => ({
  type: 'image',
  source: { type: 'base64', media_type: picture.type, data: base64Of(picture) },
});

/** Thinking goes back untouched and in its place. Calls that were recovered from text come last. */
function replyBlocks({ text, calls, replay }: Extract<Message, { role: 'assistant' }>): Block[] {
  const layout = Layout.safeParse(replay?.data).data ?? [];
  const lastText = layout.findLastIndex(({ type }) => type === 'text');
  const left = { text, calls: [...calls] };
  const placed = layout.flatMap((block, index): Block[] => {
    if (block.type === 'tool_use') return left.calls.splice(0, 1).map(callBlock);
    if (block.type !== 'text') return [block];
    const part = index === lastText ? left.text : left.text.slice(0, block.length);
    left.text = left.text.slice(part.length);
    return textBlocks(part);
  });
  return [...placed, ...textBlocks(left.text), ...left.calls.map(callBlock)];
}

function turnOf(message: Message): Turn {
  if (message.role === 'assistant') return { role: 'assistant', content: replyBlocks(message) };
  const images = message.pictures?.map(imageBlock) ?? [];
  if (message.role === 'user') return { role: 'user', content: [...images, ...textBlocks(message.text)] };
  const content = images.length > 0 ? [...textBlocks(message.text), ...images] : message.text;
  return { role: 'user', content: [{ type: 'tool_result', tool_use_id: message.callId, content }] };
}

/** All the results of a round, and anything that the user adds, make one turn. */
function turnsOf(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const turn of messages.map(turnOf)) {
    const last = turns.at(-1);
    if (last?.role === turn.role) last.content.push(...turn.content);
    else turns.push(turn);
  }
  return turns;
}

const withBreakpoint = <Item extends object>(items: Item[]): Item[] =>
  items.map((item, index) => (index === items.length - 1 ? { ...item, ...BREAKPOINT } : item));

/**
 * Marks the end of this request, and that of the one before: the API looks back only twenty blocks for a cached prefix,
 * which one round of many calls exceeds. With those on tools and system, that makes the four that are allowed.
 */
function cached(turns: Turn[]): Turn[] {
  const ends = [turns.length - 1, turns.length - 3];
  return turns.map((turn, index) => (ends.includes(index) ? { ...turn, content: withBreakpoint(turn.content) } : turn));
}

/** Whether the model is in the middle of a task that it, or another model, began without thinking. */
function beganWithoutThinking(turns: Turn[]): boolean {
  const asked = turns.findLastIndex(({ role, content }) => role === 'user' && content[0]?.type !== 'tool_result');
  return turns[asked + 1]?.content.some(isThought) === false;
}

function thinkingOf({ thinking, quirks }: Target, turns: Turn[], maxTokens: number): object | undefined {
  if (thinking === undefined) return undefined;
  if (!thinking) return { type: 'disabled' };
  if (quirks.thinkingSwitch !== 'budget') return { type: 'adaptive', display: 'summarized' };
  const budget = Math.floor(maxTokens / 2);
  return budget < MIN_BUDGET || beganWithoutThinking(turns) ? undefined : { type: 'enabled', budget_tokens: budget };
}

export function requestBody({ system, tools, messages, maxOutput }: ModelRequest, target: Target): object {
  const maxTokens = maxOutput ?? Math.min(DEFAULT_OUTPUT, target.quirks.outputLimit ?? DEFAULT_OUTPUT);
  const turns = turnsOf(messages);
  const specs = tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters }));
  return {
    model: target.model,
    stream: true,
    max_tokens: maxTokens,
    thinking: thinkingOf(target, turns, maxTokens),
    ...(specs.length > 0 && { tools: withBreakpoint(specs) }),
    ...(system && { system: withBreakpoint(textBlocks(system)) }),
    messages: cached(turns),
  };
}
