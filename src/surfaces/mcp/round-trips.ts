/**
 * Questions in the protocol of 2026, where a server cannot ask in the middle of a request. It ends the request with
 * the question, and the client sends the call again with the answer. The call itself waits here meanwhile, so nothing
 * runs twice, and an answer counts only for the very question that was shown.
 */
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  type CallToolResult,
  type ElicitRequestFormParams,
  type InputRequiredResult,
  inputRequired,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { RawCall } from '../../core/model.ts';
import { orAbort } from '../../core/or-abort.ts';
import { ANSWER_WITHIN_MS, type Elicit } from './question.ts';
import { failure } from './result.ts';

const KEY = 'approval';
const STALE = 'Not run: that question has expired, was already answered, or was about another call. Call again.';

type Reply = CallToolResult | InputRequiredResult;
type Perform = (elicit: Elicit, signal: AbortSignal) => Promise<CallToolResult>;

interface Question {
  form: ElicitRequestFormParams;
  answer(response: unknown): void;
}

interface Exchange {
  call: RawCall;
  stop: AbortController;
  /** Those not yet sent. Sub-agents may ask several at once. */
  questions: Question[];
  result?: CallToolResult;
  onChange?(): void;
}

export class RoundTrips {
  readonly #waiting = new Map<string, { exchange: Exchange; question: Question; expiry: NodeJS.Timeout }>();

  /** Starts the call, or gives it its answer, and waits for its result or its next question. */
  async handle(call: RawCall, { mcpReq }: ServerContext, perform: Perform): Promise<Reply> {
    const state = mcpReq.requestState();
    if (state === undefined) return this.#next(start(call, perform), mcpReq.signal);
    const waiting = this.#waiting.get(String(state));
    if (!waiting || !isDeepStrictEqual(waiting.exchange.call, call)) return failure(STALE);
    this.#waiting.delete(String(state));
    clearTimeout(waiting.expiry);
    waiting.question.answer(mcpReq.inputResponses?.[KEY]);
    return this.#next(waiting.exchange, mcpReq.signal);
  }

  async #next(exchange: Exchange, signal: AbortSignal): Promise<Reply> {
    for (;;) {
      if (exchange.result) return exchange.result;
      const question = exchange.questions.shift();
      if (question) return this.#ask(exchange, question);
      const changed = new Promise<void>((resolve) => {
        exchange.onChange = resolve;
      });
      await orAbort(changed, signal).catch((error: unknown) => {
        exchange.stop.abort();
        throw error;
      });
    }
  }

  #ask(exchange: Exchange, question: Question): InputRequiredResult {
    const requestState = randomUUID();
    const expire = (): void => {
      this.#waiting.delete(requestState);
      exchange.stop.abort();
    };
    this.#waiting.set(requestState, { exchange, question, expiry: setTimeout(expire, ANSWER_WITHIN_MS).unref() });
    return inputRequired({ requestState, inputRequests: { [KEY]: inputRequired.elicit(question.form) } });
  }
}

function start(call: RawCall, perform: Perform): Exchange {
  const exchange: Exchange = { call: structuredClone(call), stop: new AbortController(), questions: [] };
  const elicit: Elicit = (form, signal) =>
    orAbort(
      new Promise((answer) => {
        exchange.questions.push({ form, answer });
        exchange.onChange?.();
      }),
      signal,
    );
  void perform(elicit, exchange.stop.signal).then((result) => {
    exchange.result = result;
    exchange.onChange?.();
  });
  return exchange;
}
