import * as z from 'zod';
import type { Delta, Usage } from '../../core/model.ts';
import type { ReplyReader, WireReply } from '../remote/dialect.ts';
import { isThought, type Layout, Thought } from './blocks.ts';

const Counts = z.object({
  input_tokens: z.number().nullish(),
  output_tokens: z.number().nullish(),
  cache_read_input_tokens: z.number().nullish(),
  cache_creation_input_tokens: z.number().nullish(),
});
type Counts = z.infer<typeof Counts>;

const Block = z.union([
  Thought,
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('tool_use'),
    name: z.string(),
    input: z.unknown().optional(),
    json: z.string().default(''),
  }),
]);
type Block = z.infer<typeof Block>;

const Piece = z
  .object({ text: z.string(), thinking: z.string(), signature: z.string(), partial_json: z.string() })
  .partial();

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message_start'), message: z.object({ usage: Counts.optional() }) }),
  z.object({ type: z.literal('content_block_start'), index: z.number(), content_block: Block }),
  z.object({ type: z.literal('content_block_delta'), index: z.number(), delta: Piece }),
  z.object({
    type: z.literal('message_delta'),
    delta: z.object({ stop_reason: z.string().nullish() }),
    usage: Counts.optional(),
  }),
  z.object({ type: z.literal('message_stop') }),
]);

/** The API may add kinds of events and blocks at any time, and asks clients to pass over them. */
const AnyEvent = z.object({ type: z.string() });

/** The API counts the three kinds of input apart. */
function usageOf(counts: Counts): Usage {
  const cached = counts.cache_read_input_tokens ?? 0;
  const cacheWrite = counts.cache_creation_input_tokens ?? 0;
  return {
    input: (counts.input_tokens ?? 0) + cached + cacheWrite,
    output: counts.output_tokens ?? 0,
    cached,
    cacheWrite,
  };
}

/** Thinking that was cut off has no signature, and would be refused. */
function layoutOf(blocks: Block[]): Layout {
  return blocks.flatMap((block): Layout => {
    if (block.type === 'text') return [{ type: 'text', length: block.text.length }];
    if (block.type === 'tool_use') return [{ type: 'tool_use' }];
    return block.type === 'thinking' && !block.signature ? [] : [block];
  });
}

export class EventReader implements ReplyReader {
  readonly #said = { text: '', reasoning: '' };
  readonly #blocks = new Map<number, Block>();
  readonly #counts: Counts = {};
  readonly #onDelta: (delta: Delta) => void;
  #reason = '';
  #isClosed = false;

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  get ending(): ReplyReader['ending'] {
    if (this.#reason === 'refusal') return 'filtered';
    return this.#isClosed ? 'closed' : this.#reason ? 'finished' : undefined;
  }

  add(given: unknown): boolean {
    const event = Event.safeParse(given).data;
    if (!event) return AnyEvent.safeParse(given).success;
    if (event.type === 'message_start') this.#count(event.message.usage);
    else if (event.type === 'content_block_start') this.#start(event.index, event.content_block);
    else if (event.type === 'content_block_delta') this.#extend(event.index, event.delta);
    else if (event.type === 'message_stop') this.#isClosed = true;
    else {
      this.#reason = event.delta.stop_reason ?? this.#reason;
      this.#count(event.usage);
    }
    return true;
  }

  build(): WireReply {
    const blocks = [...this.#blocks.values()];
    const layout = layoutOf(blocks);
    const cutOff = this.#reason === 'max_tokens' || this.#reason === 'model_context_window_exceeded';
    // A call opens with an empty object as its input, which stands only if the call got to its end.
    const calls = blocks.flatMap((block) =>
      block.type === 'tool_use' ? [{ name: block.name, arguments: block.json || (cutOff ? '' : block.input) }] : [],
    );
    return {
      ...this.#said,
      calls,
      cutOff,
      usage: usageOf(this.#counts),
      keep: layout.some(isThought) ? layout : undefined,
    };
  }

  /** Later counts are totals, and may leave out what has not changed. */
  #count(counts: Counts = {}): void {
    Object.assign(this.#counts, Object.fromEntries(Object.entries(counts).filter(([, count]) => count)));
  }

  #start(index: number, block: Block): void {
    this.#blocks.set(index, block);
    if (block.type === 'text') this.#say('text', block.text);
    if (block.type === 'thinking') this.#say('reasoning', block.thinking);
  }

  #extend(index: number, { text = '', thinking = '', signature = '', partial_json = '' }: z.infer<typeof Piece>): void {
    const block = this.#blocks.get(index);
    if (block?.type === 'tool_use') block.json += partial_json;
    if (block?.type === 'text') {
      block.text += text;
      this.#say('text', text);
    }
    if (block?.type === 'thinking') {
      block.thinking += thinking;
      block.signature += signature;
      this.#say('reasoning', thinking);
    }
  }

  #say(kind: 'text' | 'reasoning', text: string): void {
    if (!text) return;
    this.#said[kind] += text;
    this.#onDelta({ kind, text });
  }
}
