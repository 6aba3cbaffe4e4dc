import type { LoggedEvent } from './event.ts';

/** What a rewind leaves in place, because it is no part of any one turn. */
const LASTING = new Set<LoggedEvent['type']>(['system', 'origin', 'undo', 'post']);

/** Adds `event` to a conversation. A rewind first takes its turns out. */
export function extend(conversation: LoggedEvent[], event: LoggedEvent): void {
  if (event.type === 'rewind') {
    const taken = conversation.splice(conversation.findLastIndex(({ seq }) => seq < event.from) + 1);
    conversation.push(...taken.filter(({ type }) => LASTING.has(type)));
  }
  conversation.push(event);
}

/** The conversation as it stands after all the rewinds in a log. */
export function conversationOf(log: readonly LoggedEvent[]): LoggedEvent[] {
  const conversation: LoggedEvent[] = [];
  for (const event of log) extend(conversation, event);
  return conversation;
}
