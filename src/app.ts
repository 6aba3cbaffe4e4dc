import { join } from 'node:path';
import { type CallResult, runCalls } from './agent/call.ts';
import { type Ending, runAgent } from './agent/loop.ts';
import { type OfferPreview, type PastTurn, previewOffer } from './agent/preview.ts';
import { systemPrompt } from './agent/prompt.ts';
import { resolveCall } from './agent/resolve-call.ts';
import { type CallScope, maxCharsFor } from './agent/scope.ts';
import type { UserMessage } from './agent/turn.ts';
import { type Config, configPath, publicSettings } from './config/load.ts';
import type { LiveEvent, SessionLog } from './core/event.ts';
import { DEFAULT_CONTEXT_WINDOW, type Model, type RawCall } from './core/model.ts';
import type { Asker } from './core/question.ts';
import type { Tool } from './core/tool.ts';
import { isInside, type Workspace } from './core/workspace.ts';
import { redactor } from './host/secrets.ts';
import { openWorkspace, realDestination } from './host/workspace.ts';
import { permit, unknownEntries } from './policy/permit.ts';
import { createToolbox, type Toolbox } from './selection/toolbox.ts';
import { blobStore } from './store/blobs.ts';
import { createLocalBus } from './store/bus.ts';
import { IN_MEMORY, openDatabase } from './store/database.ts';
import { OWNER } from './store/migrations.ts';
import { type Sessions, sessionStore } from './store/sessions.ts';
import { builtinTools } from './tools/catalog.ts';

export interface AppOptions {
  config: Config;
  /** The folder to work in. */
  workspace: string;
  /** Without one, a call that needs approval is refused. */
  asker?: Asker;
  /** Approves every call that would ask. */
  approveAll?: boolean;
  /** Keeps sessions in memory only. */
  ephemeral?: boolean;
  /** Added to the built-in catalog. */
  tools?: Tool[];
}

interface Watched {
  signal: AbortSignal;
  onEvent?(event: LiveEvent): void;
}

/** Quiver for one user in one workspace. */
export interface App {
  config: Config;
  workspace: Workspace;
  toolbox: Toolbox;
  sessions: Sessions;
  /** What was odd in the configuration, though not wrong enough to stop for. */
  warnings: string[];
  /** Starts a conversation that takes its title from `firstMessage`. */
  newSession(firstMessage: string): Promise<string>;
  /** Answers `message`; with none, goes on from where the session stopped. */
  run(sessionId: string, message: UserMessage | undefined, options: Watched & { model: Model }): Promise<Ending>;
  /** One call with no model, by the same path as any other. */
  call(call: RawCall, options: Watched): Promise<CallResult>;
  previewOffer(request: string, history: PastTurn[]): Promise<OfferPreview>;
  close(): Promise<void>;
}

export const databasePath = (home: string): string => join(home, 'quiver.db');

/** The whole data folder is off limits, unless the workspace lies inside it; then only what Quiver keeps there is. */
async function hiddenPaths(home: string, workspace: string): Promise<string[]> {
  const own = [configPath(home), join(home, 'engine'), ...['', '-wal', '-shm'].map((end) => databasePath(home) + end)];
  return isInside(await realDestination(home), await realDestination(workspace)) ? own : [home, configPath(home)];
}

/** The one place where the parts are built and joined. */
export async function createApp(options: AppOptions): Promise<App> {
  const { config, asker } = options;
  const catalog = [...builtinTools, ...(options.tools ?? [])];
  const toolbox = createToolbox(catalog, permit(catalog, { filter: config.filter, attended: asker !== undefined }));
  const workspace = await openWorkspace(options.workspace, await hiddenPaths(config.home, options.workspace));
  const db = await openDatabase(options.ephemeral ? IN_MEMORY : databasePath(config.home));
  const bus = createLocalBus();
  const sessions = sessionStore(db, bus, OWNER);
  const assumedWindow = config.context_window ?? DEFAULT_CONTEXT_WINDOW;
  const { enabled, disabled } = config.filter;

  const scopeFor = (log: SessionLog, signal: AbortSignal, contextWindow: number): CallScope => ({
    log,
    signal,
    toolbox,
    workspace,
    asker,
    blobs: blobStore(db, OWNER),
    preapproved: () => options.approveAll === true,
    maxChars: maxCharsFor(contextWindow),
    settings: () => publicSettings(config),
    redact: redactor([config.api_key]),
  });

  async function holding<Result>(
    id: string,
    { onEvent }: Watched,
    work: (log: SessionLog) => Promise<Result>,
  ): Promise<Result> {
    const log = await sessions.hold(id);
    const unsubscribe = onEvent && bus.subscribe(id, onEvent);
    try {
      return await work(log);
    } finally {
      unsubscribe?.();
      await log.release();
    }
  }

  return {
    config,
    workspace,
    toolbox,
    sessions,
    warnings: [...config.warnings, ...unknownEntries(catalog, enabled ? [enabled, ...disabled] : disabled)],
    newSession: (title) => sessions.create({ kind: 'conversation', title, workspace: workspace.root }),
    run: (id, message, run) =>
      holding(id, run, (log) =>
        runAgent(message, {
          ...scopeFor(log, run.signal, run.model.contextWindow),
          model: run.model,
          bus,
          limits: { rounds: config.max_rounds, toolCalls: config.max_tool_calls },
          timeZone: config.timezone,
        }),
      ),
    async call(call, watched) {
      const id = await sessions.create({ kind: 'call', title: call.name, workspace: workspace.root });
      const [result] = await holding(id, watched, (log) =>
        runCalls([resolveCall(call, toolbox)], scopeFor(log, watched.signal, assumedWindow)),
      );
      if (!result) throw new Error('A call ended without a result.');
      return result;
    },
    async previewOffer(request, history) {
      const system = await systemPrompt(workspace, maxCharsFor(assumedWindow));
      return previewOffer(request, history, { toolbox, contextWindow: assumedWindow, system });
    },
    close: () => db.destroy(),
  };
}
