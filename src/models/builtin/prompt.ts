import { Template } from '@huggingface/jinja';
import type { Message, ModelRequest } from '../../core/model.ts';
import { writeCall, writeInstructions, writeResult, writeTool } from './call-format.ts';
import type { Tokenizer } from './tokenizer.ts';

/** For a file with no template, or with one that cannot be run. */
const CHATML =
  "{% for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + m.content + '<|im_end|>\\n' }}{% endfor %}" +
  "{{ '<|im_start|>assistant\\n' }}";
const PROBE = 'quiver_probe';

interface Turn {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

type Render = (turns: Turn[], tools?: unknown[]) => string;
type PromptTokenizer = Pick<Tokenizer, 'bos' | 'eos' | 'guard'>;

function compile(source: string, { bos, eos }: PromptTokenizer): Render {
  let template: Template | undefined;
  return (messages, tools) => {
    template ??= new Template(source);
    return template.render({
      messages,
      ...(tools && { tools }),
      bos_token: bos,
      eos_token: eos,
      add_generation_prompt: true,
      enable_thinking: false,
      thinking: false,
      reasoning_effort: 'low',
    });
  };
}

/** What a template makes of a sample; nothing if it refuses. */
function probe(render: Render, turns: Turn[], tools?: unknown[]): string {
  try {
    return render(turns, tools);
  } catch {
    return '';
  }
}

/**
 * How to hand a tool's JSON to a template that itself teaches Quiver's form of call, in the words that its model was
 * trained on. Most take objects; some print each tool as it is, which works only for text.
 */
function nativeToolForm(render: Render): ((json: string) => unknown) | undefined {
  const sample = writeTool({ name: PROBE, description: '', parameters: { type: 'object', properties: {} } }, String);
  return [JSON.parse, String].find((form) => {
    const prompt = probe(render, [{ role: 'user', content: 'Hello' }], [form(sample)]);
    return prompt.includes(`"${PROBE}"`) && /<tool_call>\s*\{"name": [^\n]*"arguments": /.test(prompt);
  });
}

function toTurn(message: Message, guard: Tokenizer['guard']): Turn {
  if (message.role === 'user') return { role: 'user', content: guard(message.text) };
  if (message.role === 'tool') return { role: 'user', content: writeResult(message.text, guard) };
  const parts = [guard(message.text), ...message.calls.map((call) => writeCall(call, guard))];
  return { role: 'assistant', content: parts.filter(Boolean).join('\n') };
}

/** Many templates insist that roles alternate. */
function mergeNeighbours(turns: Turn[]): Turn[] {
  const merged: Turn[] = [];
  for (const turn of turns) {
    const last = merged.at(-1);
    if (last?.role === turn.role) last.content += `\n${turn.content}`;
    else merged.push({ ...turn });
  }
  return merged;
}

/** A function from a request to its prompt, guarded for `Tokenizer.encodePrompt`. What the template can do is probed. */
export function createPromptWriter(
  chatTemplate: string | undefined,
  tokenizer: PromptTokenizer,
): (request: ModelRequest) => string {
  const own = compile(chatTemplate ?? CHATML, tokenizer);
  const render = probe(own, [{ role: 'user', content: PROBE }]).includes(PROBE) ? own : compile(CHATML, tokenizer);
  const hasSystemRole = probe(render, [
    { role: 'system', content: PROBE },
    { role: 'user', content: 'Hello' },
  ]).includes(PROBE);
  const toolForm = nativeToolForm(render);
  const { guard } = tokenizer;

  return (request) => {
    const tools = request.tools.map((tool) => writeTool(tool, guard));
    const instructions = tools.length > 0 && !toolForm ? writeInstructions(tools) : '';
    const system = [guard(request.system), instructions].filter(Boolean).join('\n\n');
    const turns = request.messages.map((message) => toTurn(message, guard));
    if (system)
      turns.unshift(hasSystemRole ? { role: 'system', content: system } : { role: 'user', content: `${system}\n` });
    return render(
      mergeNeighbours(turns),
      toolForm && tools.length > 0 ? tools.map((tool) => toolForm(tool)) : undefined,
    );
  };
}
