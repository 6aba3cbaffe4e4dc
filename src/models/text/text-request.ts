import { type Call, type Message, type ModelRequest, picturesIn, type ToolSpec } from '../../core/model.ts';
import { joined } from '../../core/text.ts';
import { toolList } from './tool-list.ts';

/** The JSON stays on one line, where no backticks in it can close the fence. */
const fenced = ({ name, arguments: values }: Omit<Call, 'id'>): string =>
  `\`\`\`tool\n{"name": ${JSON.stringify(name)}, "arguments": ${JSON.stringify(values)}}\n\`\`\``;

const LESSON = `To use a tool, write exactly this block, then stop:
${fenced({ name: 'TOOL_NAME', arguments: { ARGUMENT: 'value' } })}
The result comes in the next message. Never write it yourself. When you need no tool, answer in plain words.

Tools (an argument with ? is optional):`;

function firstOffer({ tools, messages }: ModelRequest): ToolSpec[] {
  const offers = messages.map((message) => (message.role === 'assistant' ? undefined : message.offered));
  const later = new Set(offers.flatMap((offer) => offer ?? []).map(({ name }) => name));
  return offers[0] ?? tools.filter(({ name }) => !later.has(name));
}

function turnOf(message: Message, announcement: string): Message {
  if (message.role === 'assistant') {
    return { role: 'assistant', text: joined(message.text, ...message.calls.map(fenced)), calls: [] };
  }
  const text =
    message.role === 'tool'
      ? `<tool_response>\n${message.name} returned:\n${message.text}\n</tool_response>`
      : message.text;
  return { role: 'user', text: joined(text, announcement), ...(message.pictures && { pictures: message.pictures }) };
}

/**
 * `request` in plain turns that alternate, with its tools, calls and results in the text. A tool is described where it
 * was first offered, so a longer conversation only ever extends the result.
 */
export function textRequest(request: ModelRequest): ModelRequest {
  let isTaught = false;
  function announce(tools: readonly ToolSpec[] = []): string {
    if (tools.length === 0) return '';
    const heading = isTaught ? 'More tools that you can use:' : LESSON;
    isTaught = true;
    return `${heading}\n${toolList(tools)}`;
  }

  const system = joined(request.system, announce(firstOffer(request)));
  const messages: Message[] = [];
  for (const [index, message] of request.messages.entries()) {
    const turn = turnOf(message, index > 0 && message.role !== 'assistant' ? announce(message.offered) : '');
    // The results may have been sent already, in a request that failed, so the user's words are not added to them.
    if (message.role === 'user' && request.messages[index - 1]?.role === 'tool')
      messages.push({ role: 'assistant', text: 'OK.', calls: [] });
    const last = messages.at(-1);
    if (last?.role === turn.role) last.text = joined(last.text, turn.text);
    else messages.push(turn);
    if (last?.role === 'user' && turn.role === 'user' && turn.pictures) last.pictures = picturesIn(last, turn);
  }
  const { permitted: _, ...rest } = request;
  return { ...rest, system, tools: [], messages };
}
