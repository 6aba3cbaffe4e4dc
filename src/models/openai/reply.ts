import * as z from 'zod';
import type { Delta } from '../../core/model.ts';
import type { ReplyReader, WireReply } from '../remote/dialect.ts';
import { assembleCalls, CallDelta } from './calls.ts';
import { Fields, type Kept } from './kept.ts';
import { Metering, usageOf } from './usage.ts';

const TextPart = z.object({ text: z.string().optional() });
const Part = TextPart.extend({ thinking: z.array(TextPart).optional().catch(undefined) });

const MessageDelta = z.object({
  content: z.union([z.string(), z.array(Part)]).nullish(),
  refusal: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  reasoning: z.string().nullish(),
  reasoning_details: z.array(Fields).nullish(),
  tool_calls: z.array(CallDelta).nullish(),
});

/** One event of a stream, or the whole reply of a server that does not stream. */
const Chunk = Metering.extend({
  choices: z
    .array(
      z.object({ delta: MessageDelta.nullish(), message: MessageDelta.nullish(), finish_reason: z.string().nullish() }),
    )
    .nullish(),
});

/** Other reasons say nothing to rely on: `stop` comes with calls, and `tool_calls` without any. */
const BAD_ENDINGS = new Map<string, ReplyReader['ending']>([
  ['content_filter', 'filtered'],
  ['error', 'failed'],
  ['insufficient_system_resource', 'failed'],
]);

/** OpenRouter streams a block of reasoning in pieces, and wants it back whole. Encrypted blocks come in one piece. */
function addDetail(details: Fields[], piece: Fields): void {
  const last = details.at(-1);
  const key = piece.type === 'reasoning.summary' ? 'summary' : 'text';
  if (!last || last.type !== piece.type || last.index !== piece.index || last.signature || 'data' in piece) {
    details.push(piece);
    return;
  }
  const text = `${last[key] ?? ''}${piece[key] ?? ''}`;
  Object.assign(last, Object.fromEntries(Object.entries(piece).filter(([, value]) => value)), { [key]: text });
}

export class ChunkReader implements ReplyReader {
  readonly #said = { text: '', reasoning: '' };
  readonly #callDeltas: CallDelta[] = [];
  readonly #details: Fields[] = [];
  readonly #onDelta: (delta: Delta) => void;
  #field: Kept['field'];
  #metering: Metering = {};
  #reason = '';
  #isClosed = false;

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  get ending(): ReplyReader['ending'] {
    return BAD_ENDINGS.get(this.#reason) ?? (this.#isClosed ? 'closed' : this.#reason ? 'finished' : undefined);
  }

  add(event: unknown): boolean {
    if (event === '[DONE]') {
      this.#isClosed = true;
      return true;
    }
    const chunk = Chunk.safeParse(event).data;
    if (!chunk) return false;
    const choice = chunk.choices?.[0];
    this.#addMessage(choice?.delta ?? choice?.message ?? {});
    this.#reason = choice?.finish_reason || this.#reason || (choice?.message && !choice.delta ? 'stop' : '');
    const { usage, x_groq, timings } = this.#metering;
    this.#metering = { usage: chunk.usage ?? usage, x_groq: chunk.x_groq ?? x_groq, timings: chunk.timings ?? timings };
    return true;
  }

  build(): WireReply {
    const calls = assembleCalls(this.#callDeltas);
    const hasDetails = this.#details.length > 0;
    const needsCalls = hasDetails || calls.some(({ opaque }) => Object.keys(opaque).length > 0);
    const keep: Kept = {
      ...(this.#field && { field: this.#field }),
      ...(hasDetails && { details: this.#details }),
      ...(needsCalls && { calls: calls.map(({ id, opaque }) => ({ id, opaque })) }),
    };
    return {
      ...this.#said,
      calls: calls.map((call) => ({ name: call.name, arguments: call.arguments })),
      cutOff: this.#reason === 'length' || this.#reason === 'model_length',
      usage: usageOf(this.#metering),
      keep: Object.keys(keep).length > 0 ? keep : undefined,
    };
  }

  #addMessage(message: z.infer<typeof MessageDelta>): void {
    // vLLM may send the same text under both names, and then reads only the newer one.
    if (message.reasoning) this.#think('reasoning', message.reasoning);
    else this.#think('reasoning_content', message.reasoning_content);
    for (const part of Array.isArray(message.content) ? message.content : [{ text: message.content ?? '' }]) {
      for (const thought of part.thinking ?? []) this.#think('content', thought.text);
      this.#say('text', part.text);
    }
    this.#say('text', message.refusal);
    for (const piece of message.reasoning_details ?? []) addDetail(this.#details, piece);
    this.#callDeltas.push(...(message.tool_calls ?? []));
  }

  #think(field: Kept['field'], text: string | null | undefined): void {
    if (text) this.#field ??= field;
    this.#say('reasoning', text);
  }

  #say(kind: 'text' | 'reasoning', text: string | null | undefined): void {
    if (!text) return;
    this.#said[kind] += text;
    this.#onDelta({ kind, text });
  }
}
