import * as z from 'zod';
import { parseJson } from '../../core/json.ts';
import type { Delta, ModelReply } from '../../core/model.ts';

const CallDelta = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
});

const MessageDelta = z.object({
  content: z.string().nullish(),
  refusal: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  reasoning: z.string().nullish(),
  tool_calls: z.array(CallDelta).nullish(),
});

/** One event of a stream, or the whole reply of a server that does not stream. */
export const Chunk = z.object({
  error: z.unknown().optional(),
  choices: z
    .array(
      z.object({ delta: MessageDelta.nullish(), message: MessageDelta.nullish(), finish_reason: z.string().nullish() }),
    )
    .nullish(),
  usage: z
    .object({
      prompt_tokens: z.number().nullish(),
      completion_tokens: z.number().nullish(),
      prompt_tokens_details: z.object({ cached_tokens: z.number().nullish() }).nullish(),
    })
    .nullish(),
});

interface OpenCall {
  id: string;
  name: string;
  arguments: string;
}

/** Puts a reply together from its chunks. */
export class ReplyBuilder {
  /** Whether the server has said that the reply is over. */
  finished = false;
  readonly #reply: ModelReply = { text: '', reasoning: '', calls: [], cutOff: false };
  readonly #calls: OpenCall[] = [];
  readonly #byIndex = new Map<number, OpenCall>();
  readonly #onDelta: (delta: Delta) => void;

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  add({ choices, usage }: z.infer<typeof Chunk>): void {
    const choice = choices?.[0];
    const delta = choice?.delta ?? choice?.message;
    this.#say('reasoning', delta?.reasoning_content || delta?.reasoning);
    this.#say('text', delta?.content || delta?.refusal);
    for (const call of delta?.tool_calls ?? []) this.#addCall(call);
    if (choice?.finish_reason || choice?.message) this.finished = true;
    if (choice?.finish_reason === 'length') this.#reply.cutOff = true;
    if (usage) {
      this.#reply.usage = {
        input: usage.prompt_tokens ?? 0,
        output: usage.completion_tokens ?? 0,
        cached: usage.prompt_tokens_details?.cached_tokens ?? 0,
      };
    }
  }

  build(): ModelReply {
    return { ...this.#reply, calls: this.#calls.map((call) => ({ name: call.name, arguments: call.arguments })) };
  }

  #say(kind: Delta['kind'], text: string | null | undefined): void {
    if (!text) return;
    this.#reply[kind] += text;
    this.#onDelta({ kind, text });
  }

  /** Some servers give every call the same index, or none. A new id then starts a call; with no ids, a new name does. */
  #addCall({ index, id, function: part }: z.infer<typeof CallDelta>): void {
    let call = this.#byIndex.get(index ?? 0);
    const isNew =
      id && call?.id ? id !== call.id : part?.name && call?.name && isComplete(call.arguments, part.name !== call.name);
    if (!call || isNew) {
      call = { id: '', name: '', arguments: '' };
      this.#calls.push(call);
      this.#byIndex.set(index ?? 0, call);
    }
    call.id ||= id ?? '';
    call.name ||= part?.name ?? '';
    const given = part?.arguments ?? '';
    call.arguments += typeof given === 'string' ? given : JSON.stringify(given);
  }
}

/** Empty arguments are complete only if the next name differs, since some servers repeat the name in each chunk. */
function isComplete(text: string, otherName: boolean): boolean {
  return text === '' ? otherName : text.trimEnd().endsWith('}') && parseJson(text) !== undefined;
}
