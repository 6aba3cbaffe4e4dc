import type { Notice } from '../../core/delivery.ts';
import type { User } from '../../core/user.ts';
import { TryLater, Undeliverable } from '../delivery/failure.ts';
import type { Services } from '../server/services.ts';
import { BotError } from './bot.ts';
import { markRepliable } from './chats.ts';
import { type Shown, show } from './line.ts';
import { questionButtons, questionSpans } from './question.ts';
import { bold, fromMarkdown, separated } from './spans.ts';
import { lineTo } from './to-chat.ts';

export async function sendNotice(services: Services, user: User, notice: Notice, signal: AbortSignal): Promise<void> {
  const { store } = services;
  const { title, text, sessionId, question: seq } = notice;
  const line = await lineTo({ store, config: services.config(), userId: user.id }, signal);
  const [event] =
    sessionId && seq ? await store.of(user.id).sessions.events(sessionId, { after: seq - 1, before: seq + 1 }) : [];
  const asked = event?.type === 'question' ? event : undefined;
  const spans = separated([[bold(title)], asked ? questionSpans(asked.question) : fromMarkdown(text)], '\n\n');
  const buttons = asked && sessionId ? questionButtons(sessionId, asked.seq, asked.question) : [];
  const shown: Shown[] = [];
  try {
    await show({ ...line, hurried: true }, shown, spans, buttons).catch((error: unknown) => {
      if (shown.length === 0) throw error;
      // Another attempt would send the first part again.
      return show(line, shown, spans, buttons);
    });
  } catch (error) {
    if (!(error instanceof BotError)) throw error;
    if (error.status === 429) throw new TryLater(error.message, error.retryAfterMs);
    throw error.isFinal ? new Undeliverable(error.message) : error;
  }
  const ids = shown.map(({ id }) => id);
  if (sessionId) await markRepliable(store, user.id, sessionId, ids);
}
