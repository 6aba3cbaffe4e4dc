import { setTimeout as sleep } from 'node:timers/promises';
import { Conflict, UsageError } from '../../core/errors.ts';
import { shortId } from '../../core/ids.ts';
import { conversationOf } from '../../core/rewind.ts';
import type { User } from '../../core/user.ts';
import type { UserStore } from '../../store/index.ts';
import type { SessionInfo } from '../../store/sessions.ts';
import { choosePin } from './endpoints.ts';
import { Choices, type Entry, entriesOf, type Mode, recordedMessages } from './entry.ts';
import { RUN_JOB } from './runner.ts';
import type { Services } from './services.ts';

const MAX_UNFINISHED = 250;
const STOP_WAIT_MS = 10_000;

export type Submission = Pick<Entry, 'message' | 'allow'> & {
  id?: string;
  mode?: Mode;
  model?: string;
  steer?: boolean;
};

export function refuseIfElsewhere({ status }: SessionInfo): void {
  if (status === 'elsewhere')
    throw new Conflict('Another process, such as a terminal, is running this session. Go on there, or stop it.');
}

async function checkMessage(
  { text, attachments, replaces }: NonNullable<Entry['message']>,
  session: SessionInfo,
  own: UserStore,
): Promise<void> {
  for (const { id, name } of attachments) {
    if (!(await own.blobs.get(session.id, id)))
      throw new UsageError(`${name} was not uploaded to this session. Attach it again.`);
  }
  const conversation = replaces
    ? conversationOf(await own.sessions.events(session.id, { types: ['input', 'rewind'] }))
    : [];
  const replaced = conversation.find(({ seq }) => seq === replaces);
  if (replaces && replaced?.type !== 'input') throw new Conflict('That message is no longer part of the conversation.');
  if (replaces && session.status !== 'idle') throw new Conflict('Stop the run before you change an earlier message.');
  const files = attachments.length + (replaced?.type === 'input' ? replaced.attachments.length : 0);
  if (!text.trim() && files === 0) throw new UsageError('The message is empty.');
}

/**
 * A member's command could swap a folder for a link just as a file tool of their other run follows it, so the runs of
 * a member who has commands take turns.
 */
const laneOf = ({ id, role, families }: User, sessionId: string): string =>
  role === 'member' && families.includes('shell') ? `user:${id}` : `session:${sessionId}`;

/** Stores a message, or with none the wish to go on, and has a job run it. Returns its id. */
export async function submit(
  services: Services,
  user: User,
  session: SessionInfo,
  submission: Submission,
): Promise<string> {
  const { store } = services;
  const own = store.of(user.id);
  const { id = shortId(12), message, allow, steer = false } = submission;
  if (submission.id && (await recordedMessages(own, session.id)).has(id)) return id;
  refuseIfElsewhere(session);
  if (message) await checkMessage(message, session, own);
  if ((await own.inbox.sessionIds()).length >= MAX_UNFINISHED) {
    throw new Conflict(
      `You have ${MAX_UNFINISHED} unfinished messages, which is the limit. Wait for some, or stop them.`,
    );
  }
  const { mode: earlierMode, ...earlier } = Choices.parse(await own.sessions.choices(session.id));
  const [mode, pin] = [submission.mode ?? earlierMode, choosePin(submission.model, earlier, services.config())];
  // A broken config file or a workspace that is gone is refused now, while the sender still has the message.
  await services.open(user, { workspace: session.workspace });
  const isPlainText = message?.attachments.length === 0 && !message.replaces;
  const entry: Entry = { id, message, mode, pin, steer: steer && isPlainText, allow };
  await own.sessions.setChoices(session.id, { ...pin, mode });
  await own.inbox.add(session.id, id, entry);
  await store.jobs.add({ kind: RUN_JOB, userId: user.id, lane: laneOf(user, session.id), payload: session.id });
  store.bus.signals.publish(session.id, { type: 'changed' });
  return id;
}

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
}
