import type { ResolvedCall } from '../../agent/resolve-call.ts';
import type { App } from '../../app.ts';
import { Conflict, NotFound } from '../../core/errors.ts';
import { eventsOf, type Post, type SessionLog } from '../../core/event.ts';

/** How much of the log a call is decided on, so that it costs the same however long the client has been connected. */
const RECENT_EVENTS = 400;
/** A client whose calls never stop overlapping goes on in a new session after this many. */
const MAX_CALLS_IN_RUN = 500;

/** A client may have read anything, here or elsewhere. With both marks from the start, reconnecting sheds nothing. */
const MARKS = { outside: 'whatever the MCP client has read', private: true, knownUrls: [] };

/** Calls that overlap in time. They are logged, and undone, as one run. */
interface Run {
  log: Promise<SessionLog>;
  calls: number;
  going: number;
}

/** The session that one client's calls share. It is held only while a call is going, so that undo can take it. */
export class ClientSession {
  #id: string | undefined;
  #run: Run | undefined;
  #released: Promise<unknown> = Promise.resolve();
  #postsTold = 0;

  /** Logs `call` as a model's reply, and lends `work` the log. */
  async during<Result>(
    app: App,
    { client, call }: { client: string; call: ResolvedCall['call'] },
    work: (log: SessionLog) => Promise<Result>,
  ): Promise<Result> {
    if (this.#run && this.#run.calls >= MAX_CALLS_IN_RUN) [this.#id, this.#run] = [undefined, undefined];
    this.#run ??= { log: this.#begin(app, client, call.name), calls: 0, going: 0 };
    const run = this.#run;
    run.calls++;
    run.going++;
    try {
      const log = await run.log;
      await log.append({ type: 'reply', model: client, text: '', reasoning: '', calls: [call] });
      return await work(asOf(log, call.id));
    } finally {
      if (--run.going === 0) await this.#end(run);
    }
  }

  /** What background work has posted since the client was last told. */
  news({ events }: SessionLog): Post[] {
    const fresh = events.filter(({ type, seq }) => type === 'post' && seq > this.#postsTold);
    this.#postsTold = fresh.at(-1)?.seq ?? this.#postsTold;
    return eventsOf(fresh, 'post');
  }

  async #begin(app: App, client: string, tool: string): Promise<SessionLog> {
    await this.#released;
    const log = (await this.#resume(app)) ?? (await this.#create(app, client));
    try {
      // A message counts as the user's own words, so it holds none of the client's but the name of a tool.
      const text = `An MCP client called ${app.toolbox.lookUp(tool)?.name ?? 'an unknown tool'}`;
      await log.append({ type: 'input', text, attachments: [], notes: [] });
    } catch (error) {
      await log.release();
      throw error;
    }
    return log;
  }

  /** Undefined where the user has deleted the session, or is using it. */
  async #resume({ sessions, jobs }: App): Promise<SessionLog | undefined> {
    if (this.#id === undefined) return undefined;
    try {
      await jobs.report(this.#id);
      return await sessions.hold(this.#id, RECENT_EVENTS);
    } catch (error) {
      if (error instanceof NotFound || error instanceof Conflict) return undefined;
      throw error;
    }
  }

  async #create({ sessions, workspace }: App, client: string): Promise<SessionLog> {
    const id = await sessions.create({ kind: 'mcp', title: `MCP: ${client}`, workspace: workspace.root });
    const log = await sessions.hold(id);
    await log.append({ type: 'origin', goal: '', marks: MARKS });
    [this.#id, this.#postsTold] = [id, 0];
    return log;
  }

  #end(run: Run): Promise<unknown> {
    if (this.#run === run) this.#run = undefined;
    // A failure here must not cost the client the result of a call that has been made.
    this.#released = run.log
      .then((log) => log.append({ type: 'end', reason: 'done' }).finally(() => log.release()))
      .catch(() => undefined);
    return this.#released;
  }
}

/** `log` without the replies that came after this call's, by which its writer would seem to have seen later results. */
function asOf(log: SessionLog, callId: string): SessionLog {
  const own = log.events.findLast((event) => event.type === 'reply' && event.calls[0]?.id === callId)?.seq ?? 0;
  return {
    ...log,
    get events() {
      return log.events.filter(({ type, seq }) => type !== 'reply' || seq <= own);
    },
  };
}
