import { joined } from '../../../../src/core/text.ts';
import type { Mode } from '../../../../src/surfaces/http/api/sessions.ts';
import { api } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';
import { type Opened, whatIsOpen } from '../../documents/open.ts';
import { refreshSessions, sessionQuery } from '../../sessions/queries.ts';
import { type DraftStore, draftOf, NEW_CHAT, type Outgoing, randomId } from './draft.ts';

export interface Choice {
  mode: Mode;
  /** Undefined for the session's, or else the server's. */
  model?: string;
}

/** Moves what is in the composer to the outbox. */
function take(draft: DraftStore): Outgoing {
  const { text: typed, files, failed, outbox } = draft.get();
  const text = typed.trim();
  // The server may have got a message whose answer was lost. Under the same id it is not run twice.
  const isAgain = failed?.text === text && failed.files.map(({ id }) => id).join() === files.map(({ id }) => id).join();
  const message = { id: isAgain ? failed.id : randomId(), text, files };
  draft.update({ text: '', files: [], error: undefined, failed: undefined, outbox: [...outbox, message] });
  return message;
}

function giveBack(draft: DraftStore, message: Outgoing, error: unknown): void {
  draft.forgetSent(({ id }) => id === message.id);
  draft.restore(message.text, message.files);
  draft.update({ error, failed: message });
}

async function deliver(
  id: string,
  message: Outgoing,
  options: Choice & { steer?: boolean },
  open: () => Promise<Opened[]>,
): Promise<void> {
  const draft = draftOf(id);
  try {
    const attachments = [];
    for (const { file } of message.files) {
      attachments.push(
        await api('POST /api/sessions/{id}/attachments', { params: { id }, query: { name: file.name }, file }),
      );
    }
    await api('POST /api/sessions/{id}/messages', {
      params: { id },
      body: { id: message.id, text: message.text, attachments, open: await open(), ...options },
    });
    draft.markSent(message.id, 'accepted');
    refreshSessions();
  } catch (error) {
    giveBack(draft, message, error);
  }
}

/** Messages leave one at a time, so that a short one cannot overtake one that is uploading. */
const lines = new Map<string, Promise<void>>();

function enqueue(id: string, message: Outgoing, options: Choice & { steer?: boolean }): void {
  const open = whatIsOpen();
  lines.set(
    id,
    Promise.resolve(lines.get(id)).then(() => deliver(id, message, options, open)),
  );
}

/** Sends a session's draft. On a failure it is back in the composer, with the reason. */
export function sendDraft(id: string, choice: Choice, running: boolean): void {
  const message = take(draftOf(id));
  enqueue(id, message, { ...choice, steer: running && message.files.length === 0 });
}

/** Starts a session with the new chat's draft. Resolves to its id, unless it could not be made. */
export async function startChat(choice: Choice): Promise<string | undefined> {
  const draft = draftOf(NEW_CHAT);
  const message = take(draft);
  try {
    const title = message.text || message.files.map(({ file }) => file.name).join(', ');
    const session = await api('POST /api/sessions', { body: { title } });
    queryClient.setQueryData(sessionQuery(session.id).queryKey, {
      ...session,
      mode: choice.mode,
      model: choice.model ?? null,
    });
    draftOf(session.id).update({ ...choice, outbox: [message] });
    enqueue(session.id, message, choice);
    return session.id;
  } catch (error) {
    giveBack(draft, message, error);
    return undefined;
  }
}

/** Takes back the message with this `seq`, and all that followed it, and sends `text` in its place. */
export async function resend(id: string, replaces: number, text: string, choice: Choice): Promise<void> {
  const open = whatIsOpen();
  await api('POST /api/sessions/{id}/messages', {
    params: { id },
    body: { id: randomId(), text, replaces, open: await open(), ...choice },
  });
}

export async function stop(id: string): Promise<void> {
  await lines.get(id);
  const { unsent } = await api('POST /api/sessions/{id}/stop', { params: { id } });
  const draft = draftOf(id);
  const files = draft.get().outbox.flatMap((it) => (it.accepted && unsent.includes(it.text) ? it.files : []));
  draft.forgetSent(({ accepted }) => accepted === true);
  draft.restore(joined(...unsent), files);
}
