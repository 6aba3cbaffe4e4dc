import * as z from 'zod';
import type { Delta, ModelRequest } from '../../core/model.ts';
import { count } from '../../core/text.ts';
import { specTokens } from '../../core/tool-spec.ts';
import type { ReplyReader, WireReply } from '../remote/dialect.ts';

/** Below this, a template's own text and the roughness of the estimate outweigh any loss. */
const MIN_ESTIMATE = 1000;

const Line = z.object({
  message: z
    .object({
      content: z.string().nullish(),
      thinking: z.string().nullish(),
      tool_calls: z
        .array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown().optional() }) }))
        .nullish(),
    })
    .nullish(),
  done: z.boolean(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().default(0),
  prompt_eval_cached_count: z.number().default(0),
  eval_count: z.number().default(0),
});

/** Errs on the low side: it leaves out reasoning, which many templates drop, and runs of one character. */
function estimatePrompt({ system, tools, messages }: ModelRequest): number {
  const text = system + messages.map((message) => message.text).join('');
  return tools.reduce((sum, spec) => sum + specTokens(spec), Math.ceil(text.replace(/(.)\1{3,}/gs, '$1').length / 4));
}

function truncationNotice(read: number, request: ModelRequest): Delta | undefined {
  const estimate = estimatePrompt(request);
  if (read === 0 || estimate < MIN_ESTIMATE || read >= estimate / 2) return undefined;
  const text = `Ollama read ${count(read)} tokens of a prompt of about ${count(estimate)}, so it may have cut the rest. Set context_window to what the model can hold, or update Ollama.`;
  return { kind: 'notice', text };
}

export function lineReader(onDelta: (delta: Delta) => void, request: ModelRequest): ReplyReader {
  const reply: WireReply = { text: '', reasoning: '', calls: [], cutOff: false };
  let isDone = false;
  const say = (kind: 'text' | 'reasoning', text: string | null | undefined): void => {
    if (!text) return;
    reply[kind] += text;
    onDelta({ kind, text });
  };
  return {
    get ending() {
      return isDone ? 'closed' : undefined;
    },
    add(event) {
      const line = Line.safeParse(event).data;
      if (!line) return false;
      say('reasoning', line.message?.thinking);
      say('text', line.message?.content);
      for (const { function: call } of line.message?.tool_calls ?? []) {
        reply.calls.push({ name: call.name, arguments: call.arguments ?? {} });
      }
      if (!line.done) return true;
      isDone = true;
      reply.cutOff = line.done_reason === 'length';
      reply.usage = { input: line.prompt_eval_count, output: line.eval_count, cached: line.prompt_eval_cached_count };
      const notice = truncationNotice(line.prompt_eval_count, request);
      if (notice) onDelta(notice);
      return true;
    },
    // The reasoning itself is in the log. All that is kept is that it was this model's.
    build: () => ({ ...reply, keep: reply.reasoning ? true : undefined }),
  };
}
