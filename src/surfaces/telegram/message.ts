/** Turns what the user sent into a message of a session, or into the answer that it waits for. */
import { UsageError } from '../../core/errors.ts';
import { MAX_ATTACHMENT_BYTES, MAX_VOICE_BYTES, MAX_VOICE_SECONDS } from '../../core/limits.ts';
import type { Answer } from '../../core/question.ts';
import { joined } from '../../core/text.ts';
import type { SessionInfo } from '../../store/sessions.ts';
import { openRecognizer, transcribeRecording } from '../../tools/media/speech/transcribe.ts';
import { calledName, checkSkillCall } from '../../tools/skills/slash.ts';
import { checkUpload } from '../server/attachments.ts';
import { giveAnswer } from '../server/questions.ts';
import { submit } from '../server/submit.ts';
import { download } from './bot.ts';
import { type Chat, changeChat } from './chats.ts';
import { type Desk, tell } from './desk.ts';
import type { Incoming } from './incoming.ts';

interface Content {
  text: string;
  files: { name: string; bytes: Uint8Array }[];
}

async function hear(desk: Desk, file: NonNullable<Incoming['file']>): Promise<string> {
  const { services, user, line } = desk;
  const workspace = await services.folderOf(user);
  const recognize = openRecognizer(services.config().facilities.transcription, workspace);
  const bytes = await download(line.bot, file, MAX_VOICE_BYTES, line.signal);
  const words = await transcribeRecording(bytes, MAX_VOICE_SECONDS, { recognize, workspace, signal: line.signal });
  if (!words) throw new UsageError('No words could be heard in that recording.');
  await tell(desk, `Heard: ${words}`);
  return words;
}

async function contentOf(desk: Desk, parts: Incoming[]): Promise<Content> {
  const texts: string[] = [];
  const files: Content['files'] = [];
  for (const { text, file, forwarded } of parts) {
    const words = joined(text, file?.isVoice ? await hear(desk, file) : '');
    if (!forwarded) texts.push(words);
    else if (words) files.push({ name: 'forwarded message.txt', bytes: Buffer.from(words) });
    if (!file || file.isVoice) continue;
    const bytes = await download(desk.line.bot, file, MAX_ATTACHMENT_BYTES, desk.line.signal);
    await checkUpload(file.name, bytes);
    files.push({ name: file.name, bytes });
  }
  const text = joined(...texts);
  if (!text && files.length === 0) throw new UsageError('Quiver reads text, voice messages, photos and files.');
  return { text, files };
}

async function sessionFor({ services, user }: Desk, chat: Chat, first: Incoming, title: string): Promise<SessionInfo> {
  const { sessions } = services.store.of(user.id);
  const named = first.sessionId ?? chat.repliable.find(([id]) => id === first.replyTo)?.[1];
  const id =
    named ??
    (chat.sessionId && (await sessions.exists(chat.sessionId))
      ? chat.sessionId
      : await sessions.create({
          kind: 'conversation',
          title: services.redactor().all(title),
          workspace: await services.folderOf(user),
        }));
  const session = await sessions.get(id);
  if (!session) throw new UsageError('The session that this belongs to has been deleted. Send it as a new message.');
  return session;
}

async function answerIn(
  desk: Desk,
  sessionId: string,
  text: string,
): Promise<{ question: number; answer: Answer } | undefined> {
  const { sessions } = desk.services.store.of(desk.user.id);
  const [last] = await sessions.events(sessionId, { types: ['question', 'answer', 'end'], last: 1 });
  if (last?.type !== 'question') return undefined;
  if (last.question.kind === 'clarify') return { question: last.seq, answer: { kind: 'text', text } };
  if (/^(y|yes|yep|ok|okay|sure|go ahead)\b/i.test(text))
    throw new UsageError('To allow it as shown, press its button. Anything that you write declines it.');
  return { question: last.seq, answer: { kind: 'no', reason: text } };
}

/** Safe to repeat until it calls `settle`, which it does before any step that is not. */
export async function takeMessage(
  desk: Desk,
  chat: Chat,
  parts: [Incoming, ...Incoming[]],
  settle: () => Promise<unknown>,
): Promise<void> {
  const { services, user, line } = desk;
  const { store } = services;
  const own = store.of(user.id);
  const { text, files } = await contentOf(desk, parts);
  const session = await sessionFor(desk, chat, parts[0], text || (files[0]?.name ?? ''));
  const [last] = await own.sessions.events(session.id, { last: 1 });
  const answer =
    session.status === 'waiting' && files.length === 0 ? await answerIn(desk, session.id, text) : undefined;
  await changeChat(store, user.id, ({ watching }) => ({
    sessionId: session.id,
    // An answer starts no relay: the run is either relayed already, or delivers its own result.
    watching: answer ? watching : { [session.id]: last?.seq ?? 0, ...watching },
  }));
  if (answer) {
    await settle();
    return giveAnswer(store.bus, own, session.id, answer);
  }
  const attachments = [];
  for (const { name, bytes } of files) attachments.push({ name, id: await own.blobs.put(session.id, bytes) });
  const callsSkill = calledName(text) && (await checkSkillCall(text, await services.open(user)));
  line.signal.throwIfAborted();
  await submit(services, user, session.id, {
    id: `telegram-${line.bot.id}-${parts[0].update}`,
    message: { text, attachments },
    surface: 'telegram',
    mode: chat.planning ? 'plan' : 'agent',
    model: last ? undefined : chat.model,
    steer: !callsSkill && session.id in chat.watching,
  });
  if (chat.planning) await changeChat(store, user.id, () => ({ planning: false }));
  if (session.archived) await own.sessions.update(session.id, { archived: false });
  if (session.status === 'waiting') await tell(desk, 'That will be read once the open question is answered.');
}
