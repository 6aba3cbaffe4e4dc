import { setMaxListeners } from 'node:events';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { resolveCall } from '../../agent/resolve-call.ts';
import type { App } from '../../app.ts';
import { messageOf, QuiverError } from '../../core/errors.ts';
import type { Model, RawCall } from '../../core/model.ts';
import type { Asker } from '../../core/question.ts';
import { lazyModel } from './lazy-model.ts';
import { type Elicit, formFor, verdictOf } from './question.ts';
import { failure, resultFor } from './result.ts';
import { RoundTrips } from './round-trips.ts';
import { ClientSession } from './session.ts';
import { takingTurns } from './turns.ts';

const MAX_CALLS_AT_ONCE = 64;
const RECHECK_MS = 1000;

/** What differs between stdio and HTTP. */
export interface Host {
  /** The app as the client may have it now. The host closes it. */
  open(client: string): Promise<App>;
  /** Closing the model gives it back. */
  lend(app: App, signal: AbortSignal): Promise<Model>;
  /** Throws where a call that began with `app` has since lost the right to go on. */
  recheck?(app: App): Promise<void>;
  /** Before each call in a session. */
  enter?(app: App, sessionId: string): Promise<void>;
  howToAllow(tool: string): string;
}

interface Caller {
  /** What the client calls itself. */
  client: string;
  /** Absent for a client that cannot ask its user. */
  elicit: Elicit | undefined;
  signal: AbortSignal;
}

const nobodyToAsk = (): Promise<never> => Promise.reject(new QuiverError('An MCP client is asked only for approvals.'));

/** One client: its session, and the calls that it has going. */
export class Guest {
  readonly host: Host;
  readonly roundTrips = new RoundTrips();
  readonly #session = new ClientSession();
  readonly #inTurn = takingTurns();
  readonly #going = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor(host: Host) {
    this.host = host;
    setMaxListeners(0, this.#closing.signal);
  }

  get busy(): boolean {
    return this.#going.size > 0;
  }

  /** Never rejects. */
  async call(call: RawCall, caller: Caller): Promise<CallToolResult> {
    if (this.#going.size >= MAX_CALLS_AT_ONCE)
      return failure(`Not run: the limit is ${MAX_CALLS_AT_ONCE} calls at once. Wait for some to finish.`);
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    // `AbortSignal.any` would leave something of each call on the signal that outlives it.
    const signals = [caller.signal, this.#closing.signal];
    for (const signal of signals) signal.addEventListener('abort', abort);
    if (signals.some(({ aborted }) => aborted)) abort();
    const result = this.#perform(call, caller, stop).catch((error: unknown) => failure(messageOf(error)));
    this.#going.add(result);
    try {
      const finished = await result;
      return stop.signal.reason instanceof QuiverError ? failure(`Stopped: ${stop.signal.reason.message}`) : finished;
    } finally {
      this.#going.delete(result);
      for (const signal of signals) signal.removeEventListener('abort', abort);
    }
  }

  async #perform(raw: RawCall, { client, elicit }: Caller, stop: AbortController): Promise<CallToolResult> {
    const { host } = this;
    const { signal } = stop;
    const app = await host.open(client);
    const resolved = resolveCall(raw, app.toolbox);
    const { call } = resolved;
    const recheck = async (): Promise<void> => host.recheck?.(app).catch((error: unknown) => stop.abort(error));
    const asker: Asker | undefined = elicit && {
      async approve(question, asking) {
        const response = await elicit(formFor(question), asking).catch((error: unknown) => {
          asking.throwIfAborted();
          const reason = `no answer came from the MCP client (${messageOf(error)}). ${host.howToAllow(question.tool)}`;
          return { action: 'accept', content: { answer: 'no', reason } };
        });
        await recheck();
        asking.throwIfAborted();
        return verdictOf(response);
      },
      clarify: nobodyToAsk,
      review: nobodyToAsk,
    };
    const model = lazyModel(app.config, () => host.lend(app, signal));
    const watch = setInterval(recheck, RECHECK_MS);
    try {
      return await this.#session.during(app, { client, call }, async (log) => {
        await host.enter?.(app, log.id);
        return resultFor(await app.callIn(log, resolved, { signal, asker, model, inTurn: this.#inTurn }), {
          blob: (id) => app.blobs.get(log.id, id),
          posts: signal.aborted ? [] : this.#session.news(log),
          howToAllow: `This MCP client cannot ask its user (it has no elicitation). ${host.howToAllow(call.name)}`,
        });
      });
    } finally {
      clearInterval(watch);
      await model?.close();
    }
  }

  /** Stops every call, and waits until each has been logged. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#going);
  }
}
