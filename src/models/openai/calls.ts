import * as z from 'zod';
import { parseJson } from '../../core/json.ts';
import type { Fields } from './kept.ts';

export const CallDelta = z.looseObject({
  index: z.number().nullish(),
  id: z.string().nullish(),
  type: z.unknown().optional(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
});
export type CallDelta = z.infer<typeof CallDelta>;

export interface WireCall {
  id: string;
  name: string;
  arguments: string;
  /** Fields that are the provider's own, such as Gemini's signature. */
  opaque: Fields;
}

/** Empty arguments are complete only if the next name differs, since some servers repeat the name in each chunk. */
function isComplete(text: string, otherName: boolean): boolean {
  return text === '' ? otherName : text.trimEnd().endsWith('}') && parseJson(text) !== undefined;
}

/**
 * Some servers give every call the same index, or none. A new id then starts a call; with no ids, a new name does.
 * Others give every chunk a new id, so one without a name goes on with arguments that are incomplete.
 */
function continues(call: WireCall, { id, function: part }: CallDelta): boolean {
  if (id && call.id) return id === call.id || !(part?.name || isComplete(call.arguments, false));
  return !(part?.name && call.name && isComplete(call.arguments, part.name !== call.name));
}

/** The calls that a reply's deltas spell, in the order in which they began. An empty id or name counts as absent. */
export function assembleCalls(deltas: CallDelta[]): WireCall[] {
  const calls: WireCall[] = [];
  const byIndex = new Map<number, WireCall[]>();
  let current = 0;
  for (const delta of deltas) {
    const { index, id, type: _, function: part, ...opaque } = delta;
    current = index ?? current;
    const peers = byIndex.get(current) ?? [];
    let call = peers.find((peer) => id && peer.id === id) ?? peers.at(-1);
    if (!call || !continues(call, delta)) {
      call = { id: '', name: '', arguments: '', opaque: {} };
      calls.push(call);
      byIndex.set(current, [...peers, call]);
    }
    call.id ||= id ?? '';
    call.name ||= part?.name ?? '';
    const given = part?.arguments ?? '';
    const text = typeof given === 'string' ? given : JSON.stringify(given);
    // Gateways to Anthropic open a call with an empty object, and then stream the real one.
    call.arguments = call.arguments === '{}' && text.startsWith('{') ? text : call.arguments + text;
    for (const [key, value] of Object.entries(opaque)) if (value !== null) call.opaque[key] = value;
  }
  return calls.filter((call) => call.name || call.arguments);
}
