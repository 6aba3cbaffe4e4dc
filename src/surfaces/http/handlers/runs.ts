import { Conflict, NotFound } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { runId } from '../../../core/undo.ts';
import { calledName, checkSkillCall } from '../../../tools/skills/slash.ts';
import { checkUpload } from '../../server/attachments.ts';
import { giveAnswer } from '../../server/questions.ts';
import { stopSession } from '../../server/stop.ts';
import { refuseIfElsewhere, submit } from '../../server/submit.ts';
import { whileConnected } from '../event-stream.ts';
import type { Handlers } from '../handler.ts';
import { eventsOfRun, logged, newSession, reportOf, start } from '../headless.ts';

export type RunKey =
  'POST /api/runs' | `POST /api/sessions/{id}/${'attachments' | 'messages' | 'continue' | 'stop' | 'answer' | 'undo'}`;

export const runHandlers: Handlers<RunKey> = {
  async 'POST /api/sessions/{id}/attachments'({ context, own, session, query }) {
    const content = new Uint8Array(await context.req.arrayBuffer());
    if (!(await own.sessions.exists(session.id))) throw new NotFound('The session has been deleted.');
    const name = oneLine(query.name, 200);
    await checkUpload(name, content);
    return { id: await own.blobs.put(session.id, content), name };
  },
  async 'POST /api/sessions/{id}/messages'({ server, user, own, session, body }) {
    const { text, attachments, replaces, open, ...rest } = body;
    // A skill is brought in at the start of a turn, so it cannot steer one.
    if (calledName(text) && (await checkSkillCall(text, await server.open(user)))) rest.steer = false;
    const id = await submit(server, user, session.id, { ...rest, message: { text, attachments, replaces, open } });
    if (session.archived) await own.sessions.update(session.id, { archived: false });
    return { id };
  },
  async 'POST /api/sessions/{id}/continue'({ server, user, session, body }) {
    await submit(server, user, session.id, body);
  },
  async 'POST /api/sessions/{id}/stop'({ server, user, session }) {
    refuseIfElsewhere(session);
    return { unsent: await stopSession(server, user.id, session.id) };
  },
  async 'POST /api/sessions/{id}/answer'({ server, own, session, body }) {
    refuseIfElsewhere(session);
    await giveAnswer(server.store.bus, own, session.id, body);
  },
  async 'POST /api/sessions/{id}/undo'(request) {
    const { server, user, session, body } = request;
    if (session.status !== 'idle') throw new Conflict('Stop the run before you undo anything.');
    const app = await server.open(user, { workspace: session.workspace });
    const id = runId({ sessionId: session.id, run: body.run });
    const undone = await whileConnected(request, ({ signal }) => app.undo({ id, force: body.force, signal }));
    if (!undone)
      throw new Conflict(
        'There is nothing to undo: that run changed nothing, has been undone, or is over 30 days old.',
      );
    return undone.report;
  },
  async 'POST /api/runs'(request) {
    const { text, session: named, wait, ...rest } = request.body;
    const session = named === undefined ? await newSession(request, text) : await request.own.sessions.get(named);
    if (!session) throw new NotFound('There is no such session.');
    const started = await start(request, session, { ...rest, message: { text, attachments: [] } }, named === undefined);
    if (!wait) return { session: session.id };
    return whileConnected(request, async ({ signal }) =>
      reportOf(session.id, await logged(eventsOfRun(request, started, signal))),
    );
  },
};
