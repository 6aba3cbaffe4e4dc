import { advance, type SubagentState } from '../../../../src/core/delegated.ts';
import type { EventOf, SessionEvent } from '../../../../src/core/event.ts';
import type { Call } from '../../../../src/core/model.ts';
import type { Answer } from '../../../../src/core/question.ts';

export interface CallItem {
  kind: 'call';
  key: string;
  call: Call;
  started: boolean;
  /** The latest, where it was asked again after a restart. */
  question?: EventOf<'question'>['question'];
  answer?: Answer;
  result?: EventOf<'call_finished'>;
  /** The sub-agents that it started. */
  agents: SubagentState[];
}

/** One thing that a run shows. */
export type Item = CallItem | { kind: 'reasoning' | 'text' | 'steer' | 'note'; key: string; text: string };

function noteOf(event: SessionEvent): string | undefined {
  if (event.type === 'nudge') return `Quiver told the model: ${event.text}`;
  if (event.type === 'trim') return 'Earlier messages are hidden from the model from here on.';
  if (event.type !== 'compaction') return undefined;
  return `Earlier ${event.recap ? 'messages were summarised' : 'output was shortened'} to make room in the context.`;
}

/** What the events of one run show, in order. */
export function itemsOf(events: readonly (SessionEvent & { seq: number })[]): Item[] {
  const items: Item[] = [];
  const calls = new Map<string | undefined, CallItem>();
  const update = (id: string | undefined, fields: Partial<CallItem>): void =>
    void Object.assign(calls.get(id) ?? {}, fields);
  for (const event of events) {
    const say = (kind: Exclude<Item['kind'], 'call'>, text = ''): void => {
      if (text.trim()) items.push({ kind, key: `${event.seq} ${kind}`, text });
    };
    if (event.type === 'reply') {
      say('reasoning', event.reasoning);
      say('text', event.text);
      for (const [index, call] of event.calls.entries()) {
        const item: CallItem = { kind: 'call', key: `${event.seq} ${index}`, call, started: false, agents: [] };
        calls.set(call.id, item);
        items.push(item);
      }
    } else if (event.type === 'call_started') update(event.call.id, { started: true });
    else if (event.type === 'call_finished') update(event.callId, { result: event });
    else if (event.type === 'question') update(event.callId, { question: event.question, answer: undefined });
    else if (event.type === 'answer') update(event.callId, { answer: event.answer });
    else if (event.type === 'subagent') advance(calls.get(event.callId)?.agents ?? [], event);
    else if (event.type === 'steer') say('steer', event.text);
    else say('note', noteOf(event));
  }
  return items;
}
