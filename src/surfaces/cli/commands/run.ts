import type { UserMessage } from '../../../agent/turn.ts';
import type { App } from '../../../app.ts';
import { UsageError } from '../../../core/errors.ts';
import { converse, withModel } from '../conversation.ts';
import { EXIT_BY_REASON } from '../exit-codes.ts';
import { findSession } from '../find-session.ts';
import type { Options } from '../flags.ts';
import { composeMessage, readPipedInput } from '../message.ts';
import { announceWorkspace, withApp } from '../open-app.ts';
import { note } from '../terminal/screen.ts';

async function messageFrom(words: string[], options: Options, app: App): Promise<UserMessage | undefined> {
  const text = words.join(' ').trim();
  const piped = await readPipedInput();
  if (text || piped) return composeMessage({ text, files: options.ctx, piped }, app.workspace);
  if (options.ctx) throw new UsageError('--ctx needs a request to go with it.');
  return undefined;
}

export function run(words: string[], options: Options): Promise<number> {
  return withApp(options, async (app) => {
    const message = await messageFrom(words, options, app);
    if (!message) throw new UsageError('Say what to do, as in: quiver run "summarise README.md"');
    announceWorkspace(app, options);
    return withModel(app, async (model) => {
      const ending = await converse({ app, model, options }, await app.newSession(message.text), message);
      return EXIT_BY_REASON[ending.reason];
    });
  });
}

export async function resume(words: string[], options: Options): Promise<number> {
  if (options.session === false)
    throw new UsageError('`continue` works on a saved session, so it takes no --no-session.');
  const session = await withApp({ ...options, quiet: true }, (app) => findSession(app, options.id));
  // The conversation's paths are relative to the folder where it began.
  const there = options.workspace === undefined && session.workspace !== process.cwd();
  if (there) note(`Working in ${session.workspace}, where this conversation began.`);
  return withApp(there ? { ...options, workspace: session.workspace } : options, async (app) => {
    const message = await messageFrom(words, options, app);
    const last = (await app.sessions.events(session.id)).findLast((event) => event.type !== 'trim');
    const finished = !last || (last.type === 'end' && last.reason === 'done');
    if (finished && !message && !process.stdin.isTTY) {
      throw new UsageError(`Session ${session.id} has nothing left to do. Add a message: quiver continue "…"`);
    }
    return withModel(app, async (model) => {
      const conversation = { app, model, options };
      if (finished && !message) return (await import('./repl.ts')).chat(conversation, session);
      return EXIT_BY_REASON[(await converse(conversation, session.id, message)).reason];
    });
  });
}
