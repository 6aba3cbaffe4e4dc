import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Client, RequestOptions } from '@modelcontextprotocol/client';
import { messageOf, QuiverError } from '../../core/errors.ts';
import { type McpServer, masked } from '../../core/mcp.ts';
import { orAbort } from '../../core/or-abort.ts';
import type { Outside } from '../../core/outside.ts';
import { oneLine, tail } from '../../core/text.ts';
import type { ToolResult } from '../../core/tool.ts';
import type { Listed } from './lists.ts';
import { type Memo, type MemoFile, memoFile } from './memo.ts';
import { tokensOf } from './oauth/credentials.ts';
import type { Session } from './session.ts';

const CONNECT_SECONDS = 60;
const CALL_SECONDS = 120;
/** Progress puts off a call's timeout, up to this. */
const LONGEST_CALL_MS = 3_600_000;
const KEPT_ERRORS = 10;
const KEPT_OUTPUT = 4000;
const NEEDS_SIGN_IN = 'it needs a sign-in';

export interface Health {
  /** `idle` is not connected, with nothing known to be wrong. `sign_in` means that it wants OAuth, and this user has no sign-in that works. */
  state: 'disabled' | 'idle' | 'connecting' | 'connected' | 'failed' | 'sign_in';
  /** Why, for `failed` and `sign_in`. */
  problem?: string;
  /** As last listed, under the server's own names. */
  tools: Listed[];
  resources: boolean;
  prompts: boolean;
  errors: Memo['errors'];
  stderr: string;
}

const hash = (text: string): string => createHash('sha256').update(text).digest('hex');
export const fingerprintOf = ({ address }: McpServer): string => hash(JSON.stringify(address));

/** One user's dealings with one server at one address. Each workspace has a session of its own, as it is the root. */
export class Connection {
  server: McpServer;
  readonly fingerprint: string;
  readonly memo: MemoFile;
  readonly #outside: Outside;
  readonly #folder: string;
  readonly #sessions = new Map<string, Promise<Session>>();
  readonly #live = new Set<Session>();
  readonly #closing = new Set<Promise<void>>();
  #stopping = new AbortController();
  #relisting: { done: Promise<void>; waiting: Set<Session> } = { done: Promise.resolve(), waiting: new Set() };
  #retired = false;
  #printed = '';

  constructor(server: McpServer, outside: Outside) {
    this.server = server;
    this.fingerprint = fingerprintOf(server);
    this.#outside = outside;
    this.#folder = join(outside.folder, 'mcp', hash(server.name).slice(0, 16));
    this.memo = memoFile(`${this.#folder}.json`, this.fingerprint);
  }

  health(): Health {
    const { lists, failure, errors, stderr = '' } = this.memo.read();
    const known = { tools: [], resources: false, prompts: false, ...lists, errors };
    const facts = { ...known, stderr: this.#hide(this.#printed) || stderr };
    if (!this.server.enabled) return { ...facts, state: 'disabled' };
    if (this.server.problem) return { ...facts, state: 'failed', problem: this.server.problem };
    if (this.#live.size > 0) return { ...facts, state: 'connected' };
    if (this.#sessions.size > 0) return { ...facts, state: 'connecting' };
    if (!failure) return { ...facts, state: 'idle' };
    return { ...facts, state: failure.kind === 'sign_in' ? 'sign_in' : 'failed', problem: failure.message };
  }

  /** Connects, unless it is connected. A failure is in the health, and is not thrown. */
  async connect(workspace: string): Promise<Health> {
    await this.#session(workspace).catch(() => undefined);
    return this.health();
  }

  /** Connects anew and lists again. This is also how a server is tested. */
  async restart(workspace: string): Promise<Health> {
    await this.stop();
    return this.connect(workspace);
  }

  /** Ends its sessions and processes. The next call starts it again. */
  async stop(): Promise<void> {
    const sessions = [...this.#sessions.values()];
    this.#stopping.abort(new QuiverError('it was stopped'));
    this.#stopping = new AbortController();
    this.#sessions.clear();
    this.#live.clear();
    await Promise.allSettled([...sessions.map(async (session) => (await session).close()), ...this.#closing]);
  }

  /** Stops it for good. */
  retire(): Promise<void> {
    this.#retired = true;
    return this.stop();
  }

  /** Makes requests of the server. They are made again only where it refused them unread. */
  async use(
    { workspace, signal }: { workspace: string; signal: AbortSignal },
    work: (client: Client, options: RequestOptions) => Promise<ToolResult>,
  ): Promise<ToolResult> {
    const { name, timeout: seconds = CALL_SECONDS } = this.server;
    const timeout = seconds * 1000;
    const limits = { timeout, resetTimeoutOnProgress: true, maxTotalTimeout: Math.max(timeout, LONGEST_CALL_MS) };
    for (let isFirst = true; ; isFirst = false) {
      const session = await orAbort(this.#session(workspace), signal);
      try {
        const result = await orAbort(work(session.client, { ...limits, signal }), session.lost);
        // A call may have changed the lists, and the next run should find them so.
        await orAbort(this.#relisting.done, signal);
        return this.#withoutTokens(result);
      } catch (error) {
        if ((await import('./session.ts')).wantsSignIn(error)) {
          await session.close();
          this.#note(NEEDS_SIGN_IN, { failure: { kind: 'sign_in', message: NEEDS_SIGN_IN } });
          throw new QuiverError(`The MCP server ${name} refused the call. ${messageOf(error)}`);
        }
        if (signal.aborted || (error instanceof QuiverError && !session.lost.aborted)) throw error;
        if (session.lost.aborted) {
          throw new QuiverError(
            `The MCP server ${name} was lost during the call: ${this.#hide(messageOf(session.lost.reason))}. The call may or may not have taken effect, and was not repeated. The next call connects anew.`,
          );
        }
        if (isFirst && session.isForgotten(error)) {
          await session.close();
          continue;
        }
        const timedOut = error instanceof Error && 'code' in error && error.code === 'REQUEST_TIMEOUT';
        const why = timedOut
          ? `no answer within ${seconds} s, so the call was cancelled. It may have taken effect`
          : oneLine(this.#hide(messageOf(error)), 2000);
        this.#note(why);
        throw new QuiverError(`The MCP server ${name} failed: ${why}`);
      }
    }
  }

  #hide(text: string): string {
    return masked({ secrets: [...this.server.secrets, ...tokensOf(this.server, this.#outside)] }, text);
  }

  #withoutTokens(result: ToolResult): ToolResult {
    const secrets = tokensOf(this.server, this.#outside);
    if (secrets.length === 0) return result;
    const hide = (_: string, value: unknown): unknown =>
      typeof value === 'string' ? masked({ secrets }, value) : value;
    const data = result.data && JSON.parse(JSON.stringify(result.data, hide));
    return { ...result, text: masked({ secrets }, result.text), data };
  }

  #note(message: string, change: Partial<Memo> = {}): void {
    if (this.#retired) return;
    const errors = [...this.memo.read().errors, { at: new Date().toISOString(), message }].slice(-KEPT_ERRORS);
    this.memo.update({ ...change, errors, stderr: this.#hide(this.#printed) });
  }

  async #session(workspace: string): Promise<Session> {
    const { name, enabled, problem, address } = this.server;
    if (this.#retired || !enabled)
      throw new QuiverError(`The MCP server ${name} has been turned off or changed since this run began.`);
    if (problem) throw new QuiverError(`The MCP server ${name} cannot be used: ${problem}`);
    if ('command' in address && !this.#outside.isAdmin)
      throw new QuiverError(`Only an admin may use the MCP server ${name}, which runs outside the sandbox.`);
    const present = this.#sessions.get(workspace);
    if (present) return present;
    const forget = (): void => void (this.#sessions.get(workspace) === opening && this.#sessions.delete(workspace));
    const opening = this.#open(workspace, forget);
    this.#sessions.set(workspace, opening);
    return opening;
  }

  async #open(workspace: string, forget: () => void): Promise<Session> {
    const stopped = this.#stopping.signal;
    const late = AbortSignal.timeout(CONNECT_SECONDS * 1000);
    const signal = AbortSignal.any([stopped, late]);
    this.#printed = '';
    this.memo.update({ triedAt: Date.now() });
    const { openSession, listsOf, wantsSignIn } = await import('./session.ts');
    let session: Session | undefined;
    let changed = false;
    try {
      session = await openSession(this.server, {
        ...{ workspace, signal, folder: this.#folder, outside: this.#outside },
        printed: (text) => {
          this.#printed = tail(this.#printed + text, KEPT_OUTPUT);
        },
        listChanged: () => {
          changed = true;
          if (session && this.#live.has(session)) this.#relist(session, listsOf);
        },
      });
      // Some servers add tools just after the handshake.
      for (let round = 0; round === 0 || (changed && round < 3); round++) {
        changed = false;
        const lists = await orAbort(listsOf(session.client), AbortSignal.any([signal, session.lost]));
        this.memo.update({ lists, listedAt: Date.now(), failure: undefined });
      }
      session.lost.throwIfAborted();
      this.#watch(session, stopped, forget);
      return session;
    } catch (error) {
      await session?.close();
      forget();
      const kind = late.aborted ? 'silence' : wantsSignIn(error) ? 'sign_in' : 'error';
      const causes = { silence: `no answer within ${CONNECT_SECONDS} s`, sign_in: NEEDS_SIGN_IN };
      const cause = kind === 'error' ? oneLine(this.#hide(messageOf(error)), 300) : causes[kind];
      const lastWords = oneLine(tail(this.#hide(this.#printed), 300), 300);
      const message = lastWords ? `${cause}, after printing: ${lastWords}` : cause;
      if (!stopped.aborted) this.#note(message, { failure: { message, kind } });
      throw new QuiverError(`The MCP server ${this.server.name} cannot be reached, so nothing was run: ${message}`);
    }
  }

  #watch(session: Session, stopped: AbortSignal, forget: () => void): void {
    this.#live.add(session);
    session.lost.addEventListener('abort', () => {
      forget();
      this.#live.delete(session);
      if (!stopped.aborted) this.#note(`The connection ended: ${this.#hide(messageOf(session.lost.reason))}`);
      const closing = Promise.resolve()
        .then(session.close)
        .catch(() => undefined)
        .finally(() => this.#closing.delete(closing));
      this.#closing.add(closing);
    });
  }

  /** However many notices come during a listing, one more follows it. */
  #relist(session: Session, list: (client: Client) => Promise<Memo['lists']>): void {
    const { done, waiting } = this.#relisting;
    if (waiting.has(session)) return;
    waiting.add(session);
    this.#relisting.done = done.then(async () => {
      waiting.delete(session);
      const lists = await orAbort(list(session.client), session.lost).catch(() => undefined);
      if (lists && !this.#retired) this.memo.update({ lists, listedAt: Date.now() });
    });
  }
}
