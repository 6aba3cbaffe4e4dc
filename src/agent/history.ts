import { type EventOf, eventsOf, type LoggedEvent, type SessionLog } from '../core/event.ts';
import type { Message } from '../core/model.ts';
import type { RunRef } from '../core/undo.ts';

/** The events that the model still sees: those that no trim has left behind. */
export function visibleEvents(events: readonly LoggedEvent[]): readonly LoggedEvent[] {
  const trim = eventsOf(events, 'trim').at(-1);
  return trim ? events.filter((event) => event.seq >= trim.from) : events;
}

/** The events from the start of the `turns`-th last user message on. */
export function lastTurns(events: readonly LoggedEvent[], turns: number): readonly LoggedEvent[] {
  const start = events.filter((event) => event.type === 'input').at(-turns);
  return start ? events.slice(events.indexOf(start)) : events;
}

export function runOf({ id, events }: SessionLog): RunRef {
  return { sessionId: id, run: events.findLast((event) => event.type === 'input')?.seq ?? 0 };
}

/** Whether the session has nothing to resume. */
export function isFinished(events: readonly LoggedEvent[]): boolean {
  const last = events.findLast(({ type }) => type === 'input' || type === 'end');
  return !last || (last.type === 'end' && last.reason === 'done');
}

/** Follows a reply that was cut short. Servers reject a request that ends with the model's own words, or complete them. */
const GO_ON: Message = { role: 'user', text: 'Go on from where you stopped.' };

const aside = (lines: string[]): string => (lines.length > 0 ? `<context>\n${lines.join('\n')}\n</context>` : '');

const joined = (...parts: string[]): string => parts.filter(Boolean).join('\n\n');

/**
 * Sets off text that a stranger may have written. The tag is numbered so that it does not occur in the text, which can
 * therefore not close it, and stays exactly as it was.
 */
function untrusted(text: string, attributes = ''): string {
  const taken = new Set(text.toLowerCase().match(/untrusted(-\d+)?/g));
  let tag = 'untrusted';
  for (let number = 2; taken.has(tag) || (tag === 'untrusted' && taken.size > 0); number++) tag = `untrusted-${number}`;
  return `<${tag}${attributes}>\n${text}\n</${tag}>`;
}

function resultText({ text, marks }: EventOf<'call_finished'>): string {
  return text && marks?.includes('outside') ? untrusted(text) : text;
}

/** The user's own words come last, where a small model heeds them best. */
function userText(input: EventOf<'input'>, guidance: string[]): string {
  const attachments = input.attachments.map(({ name, text }) => untrusted(text, ` attachment=${JSON.stringify(name)}`));
  return joined(aside([...input.notes, ...guidance]), ...attachments, input.text);
}

/**
 * The conversation as the model sees it. Appending events only ever extends the result, which is what lets a server
 * reuse its cache. The exception is a message that never got a reply: the next one is merged into it.
 */
export function messagesOf(events: readonly LoggedEvent[]): Message[] {
  const visible = visibleEvents(events);
  const results = new Map(eventsOf(visible, 'call_finished').map((result) => [result.callId, resultText(result)]));
  const messages: Message[] = [];
  visible.forEach((event, index) => {
    const last = messages.at(-1);
    if (event.type === 'input') {
      const next = visible[index + 1];
      const text = userText(event, next?.type === 'offer' ? next.guidance : []);
      if (last?.role === 'user') last.text = joined(last.text, text);
      else messages.push({ role: 'user', text });
    } else if (event.type === 'offer' && last && visible[index - 1]?.type !== 'input') {
      last.text = joined(last.text, aside(event.guidance));
    } else if (event.type === 'reply' && (event.text || event.calls.length > 0)) {
      if (last?.role === 'assistant') messages.push(GO_ON);
      messages.push({ role: 'assistant', text: event.text, calls: event.calls });
      for (const { id, name } of event.calls) {
        messages.push({ role: 'tool', callId: id, name, text: results.get(id) || '(no output)' });
      }
    }
  });
  return messages.at(-1)?.role === 'assistant' ? [...messages, GO_ON] : messages;
}
