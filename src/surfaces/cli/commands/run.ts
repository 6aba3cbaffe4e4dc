import { isFinished } from '../../../agent/history.ts';
import type { UserMessage } from '../../../agent/turn.ts';
import { UsageError } from '../../../core/errors.ts';
import { checkSkillCall } from '../../../tools/skills/slash.ts';
import { inherit, loadChoices } from '../choices.ts';
import { askOnFirstUse, type Conversation, converse, withModel } from '../conversation.ts';
import { EXIT, EXIT_BY_REASON } from '../exit-codes.ts';
import { findSession } from '../find-session.ts';
import type { Options } from '../flags.ts';
import { composeMessage, type Request, readPipedBytes } from '../message.ts';
import { announceWorkspace, withApp } from '../open-app.ts';
import { note } from '../terminal/screen.ts';

async function requestFrom(words: string[], options: Options): Promise<Request | undefined> {
  const text = words.join(' ').trim();
  const piped = await readPipedBytes();
  if (text || piped) return { text, files: options.ctx, piped };
  if (options.ctx) throw new UsageError('--ctx needs a request to go with it.');
  return undefined;
}

/** One run, and then whatever its session has going in the background. */
async function runToTheEnd(conversation: Conversation, sessionId: string, message?: UserMessage): Promise<number> {
  const { backstage } = conversation;
  const code = EXIT_BY_REASON[(await converse(conversation, sessionId, message)).reason];
  if (code === EXIT.interrupted) await backstage.cancel();
  const afterwards = await backstage.wait();
  return code || afterwards;
}

export async function run(words: string[], options: Options): Promise<number> {
  const request = await requestFrom(words, options);
  if (!request) throw new UsageError('Say what to do, as in: quiver run "summarise README.md"');
  await askOnFirstUse(options);
  return withApp(options, async (app) => {
    const message = await composeMessage(request, app.workspace);
    await checkSkillCall(message.text, app);
    announceWorkspace(app, options);
    return withModel(app, options, async (conversation) =>
      runToTheEnd(conversation, await app.newSession(message.text), message),
    );
  });
}

export async function resume(words: string[], given: Options): Promise<number> {
  if (given.session === false)
    throw new UsageError('`continue` works on a saved session, so it takes no --no-session.');
  const request = await requestFrom(words, given);
  const { session, finished, working, inherited } = await withApp({ ...given, quiet: true }, async (app) => {
    const session = await findSession(app, given.id);
    const finished = isFinished(await app.sessions.events(session.id));
    const circumstances = { resuming: !finished && !request, endpointNames: app.config.endpointNames };
    const working = (await app.background.list(session.id)).length > 0;
    return {
      session,
      finished,
      working,
      inherited: inherit(given, await loadChoices(app, session.id, given), circumstances),
    };
  });
  if (finished && !working && !request && !process.stdin.isTTY) {
    throw new UsageError(`Session ${session.id} has nothing left to do. Add a message: quiver continue "…"`);
  }
  if (given.plan && !request && !finished)
    throw new UsageError('--plan needs a request to plan for. A run that is resumed keeps its mode.');
  // The conversation's paths are relative to the folder where it began.
  const there = given.workspace === undefined && session.workspace !== process.cwd();
  if (there) note(`Working in ${session.workspace}, where this conversation began.`);
  const options = { ...inherited, ...(there && { workspace: session.workspace }) };
  await askOnFirstUse(options);
  return withApp(options, async (app) => {
    const message = request && (await composeMessage(request, app.workspace));
    if (message) await checkSkillCall(message.text, app);
    return withModel(app, options, async (conversation) => {
      if (!finished || message) return runToTheEnd(conversation, session.id, message);
      await conversation.backstage.join(session.id);
      if (!process.stdin.isTTY) return conversation.backstage.wait();
      return (await import('./repl.ts')).chat(conversation, session);
    });
  });
}
