import type { Ending } from '../../agent/loop.ts';
import type { UserMessage } from '../../agent/turn.ts';
import type { App } from '../../app.ts';
import type { LiveEvent } from '../../core/event.ts';
import type { Model } from '../../core/model.ts';
import { builtinSpec, openModel } from '../../models/open.ts';
import type { Options } from './flags.ts';
import { interruptible } from './interrupt.ts';
import { openAnswerWriter } from './terminal/answer.ts';
import { withProgress } from './terminal/progress.ts';
import { RunView } from './terminal/run-view.ts';
import { note, print } from './terminal/screen.ts';
import { hasTty } from './terminal/tty.ts';

/** The configured model. With nothing configured, a person chooses one and a script gets the built-in default. */
async function chooseModel(app: App): Promise<Model> {
  if (!app.config.model && !app.config.base_url) {
    if (hasTty()) Object.assign(app.config, await (await import('./commands/setup.ts')).askAndSave(app.config.home));
    else note('No model is configured, so Quiver uses its built-in engine. `quiver setup` offers the other choices.');
  }
  return interruptible((signal) => withProgress((onProgress) => openModel(app.config, { signal, onProgress })));
}

export async function withModel<Result>(app: App, work: (model: Model) => Promise<Result>): Promise<Result> {
  const model = await chooseModel(app);
  try {
    return await work(model);
  } finally {
    await model.close();
  }
}

export interface Conversation {
  app: App;
  model: Model;
  options: Options;
}

/** One run, shown as the flags ask. */
export async function converse(
  { app, model, options }: Conversation,
  sessionId: string,
  message: UserMessage | undefined,
): Promise<Ending> {
  const { baseUrl, contextWindow, enable, disable, planning } = options;
  const chosen = options.model && !app.config.base_url ? builtinSpec(options.model) : options.model;
  await app.sessions.setChoices(sessionId, { model: chosen, baseUrl, contextWindow, enable, disable, planning });
  const silent = { add: () => undefined, frame: () => [], end: () => undefined };
  const view = new RunView(options.json ? silent : await openAnswerWriter(), app.workspace);
  const onEvent = (event: LiveEvent): void => {
    view.onEvent(event);
    if (options.json && event.type !== 'delta') print(JSON.stringify({ session: sessionId, ...event }));
  };
  return interruptible(async (signal) => {
    const planned = message && options.plan ? { ...message, mode: 'plan' as const } : message;
    const result = await app.run(sessionId, planned, { model, signal, onEvent }).finally(() => view.close());
    view.summarise(result, options.session === false ? undefined : sessionId);
    return result.ending;
  });
}
