import * as z from 'zod';

/** Loose, because a signed block must go back with every field that it came with. */
export const Thought = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string().default('') }),
  z.looseObject({ type: z.literal('redacted_thinking'), data: z.string() }),
]);

/** What is kept of a reply with thinking: its blocks in order. Text and calls are in the log, so these mark places. */
export const Layout = z.array(
  z.union([
    Thought,
    z.object({ type: z.literal('text'), length: z.number() }),
    z.object({ type: z.literal('tool_use') }),
  ]),
);
export type Layout = z.infer<typeof Layout>;

export const isThought = ({ type }: { type: string }): boolean => type === 'thinking' || type === 'redacted_thinking';
