/** Keeps what a model needs back with its replies, and gives it to that model alone. */
import * as z from 'zod';
import type { Message, Replay } from '../../core/model.ts';

const Envelope = z.object({
  keep: z.unknown().optional(),
  /** The reply was made without what earlier replies had kept. Being in the log, this holds in every later process. */
  afresh: z.boolean().optional(),
});
type Envelope = z.infer<typeof Envelope>;

export function seal(source: string, { keep, afresh }: Envelope): Replay | undefined {
  return keep === undefined && !afresh ? undefined : { source, data: { keep, ...(afresh && { afresh }) } };
}

/** The messages with only those `replay` data that `source` kept and still accepts. With `afresh`, that is none. */
export function unseal(messages: Message[], source: string, afresh: boolean): Message[] {
  const envelopes = messages.map((message) =>
    message.role === 'assistant' && message.replay?.source === source
      ? Envelope.safeParse(message.replay.data).data
      : undefined,
  );
  const from = afresh ? messages.length : envelopes.findLastIndex((envelope) => envelope?.afresh);
  return messages.map((message, index) => {
    if (message.role !== 'assistant') return message;
    const data = index >= from ? envelopes[index]?.keep : undefined;
    return { ...message, replay: data === undefined ? undefined : { source, data } };
  });
}
