import { setTimeout as sleep } from 'node:timers/promises';
import { CANCELLED } from '../../core/background.ts';
import { entriesOf, recordedMessages } from './entry.ts';
import type { Services } from './services.ts';

const STOP_WAIT_MS = 10_000;

/** Stops the session's run and empties its inbox. Returns the texts of the messages that no run had reached. */
export async function stopSession({ store }: Services, userId: string, sessionId: string): Promise<string[]> {
  const own = store.of(userId);
  const entries = await entriesOf(own, sessionId);
  if (entries.length === 0) return [];
  await own.inbox.remove(
    sessionId,
    entries.map(({ id }) => id),
  );
  store.bus.signals.publish(sessionId, { type: 'stop' });
  const deadline = Date.now() + STOP_WAIT_MS;
  while ((await own.sessions.isHeld(sessionId)) && Date.now() < deadline) await sleep(20);
  const recorded = await recordedMessages(own, sessionId);
  return entries.flatMap(({ id, message }) => (message && !recorded.has(id) ? message.text : []));
}

export async function stopAllOf(services: Services, userId: string): Promise<void> {
  const sessionIds = new Set(await services.store.of(userId).inbox.sessionIds());
  await Promise.all([...sessionIds].map((id) => stopSession(services, userId, id)));
  await services.jobsOf(userId).stopAll('because the account was changed');
  const { background } = services.store.of(userId);
  for (const { id } of await background.list()) await background.end(id, CANCELLED);
}
