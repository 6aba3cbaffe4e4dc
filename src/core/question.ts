import * as z from 'zod';
import { Change } from './change.ts';

/** Shows exactly what a call will do, and why that needs the user's word. */
export const Approval = z.object({
  kind: z.literal('approval'),
  tool: z.string(),
  actions: z.array(z.object({ reason: z.string(), target: z.string() })),
  changes: z.array(Change),
});
export type Approval = z.infer<typeof Approval>;

export const Clarification = z.object({ kind: z.literal('clarify'), text: z.string(), options: z.array(z.string()) });
export type Clarification = z.infer<typeof Clarification>;

export const Verdict = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('once') }),
  z.object({ kind: z.literal('no'), reason: z.string() }),
]);
export type Verdict = z.infer<typeof Verdict>;

/** A person who can answer. Both methods reject once `signal` aborts. */
export interface Asker {
  approve(question: Approval, signal: AbortSignal): Promise<Verdict>;
  /** An empty string means that the user gave no answer. */
  clarify(question: Clarification, signal: AbortSignal): Promise<string>;
}
