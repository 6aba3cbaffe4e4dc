/** A model behind any of the APIs. When a server refuses a request for its form, it changes the form and remembers. */
import { parseJson } from '../../core/json.ts';
import {
  ContextOverflow,
  type GenerateOptions,
  type Model,
  type ModelReply,
  type ModelRequest,
  type RawCall,
  ToolsRejected,
} from '../../core/model.ts';
import type { Memory } from '../text/decorate.ts';
import type { Dialect, WireReply } from './dialect.ts';
import { addressOf, callEndpoint, type Endpoint } from './endpoint.ts';
import { Refusal } from './failure.ts';
import { outgoing, realName } from './outgoing.ts';
import { lowerOutput, overflowIn } from './overflow.ts';
import { lessonsIn, Quirks, rejectsSignature, rejectsTools } from './quirks.ts';
import { seal, unseal } from './replay.ts';
import { retractable } from './retraction.ts';
import { readReply } from './stream.ts';
import type { Window } from './window.ts';

/** Ends a round of lessons that contradict each other. */
const MAX_ATTEMPTS = 8;

export interface Remote {
  endpoint: Endpoint;
  dialect: Dialect;
  name: string;
  thinking: boolean | undefined;
  window: Window;
  /** Those known beforehand. */
  quirks: Quirks;
  /** Holds the quirks that errors taught. */
  memory: Memory;
}

/** One way of putting a request. */
interface Attempt {
  learnt: Quirks;
  maxOutput: number | undefined;
  /** Leaves out the signed reasoning of earlier replies. */
  afresh: boolean;
}

const sourceOf = ({ endpoint, name }: Remote): string => `${endpoint.api} ${addressOf(endpoint)} ${name}`;

function bodyOf(remote: Remote, request: ModelRequest, { learnt, maxOutput, afresh }: Attempt): object {
  const quirks = { ...remote.quirks, ...learnt };
  const messages = unseal(request.messages, sourceOf(remote), afresh);
  const thinking = quirks.thinkingSwitch === 'none' ? undefined : remote.thinking;
  const target = { model: remote.name, window: remote.window.tokens, thinking, quirks };
  return remote.dialect.body(outgoing({ ...request, messages, maxOutput }, quirks), target);
}

/** The attempts that might get past a refusal, the likeliest first. */
function remedies(refusal: Refusal, attempt: Attempt): Attempt[] {
  const overflow = overflowIn(refusal);
  if (overflow) {
    const maxOutput = lowerOutput(overflow, attempt.maxOutput);
    return maxOutput ? [{ ...attempt, maxOutput }] : [];
  }
  if (rejectsSignature(refusal.body)) return [{ ...attempt, afresh: true }];
  // An account's limits and a busy server say nothing about the form of a request.
  if (![200, 400, 422, 500].includes(refusal.status)) return [];
  return lessonsIn(refusal.body).map((lesson) => ({ ...attempt, learnt: { ...attempt.learnt, ...lesson } }));
}

/** A refusal as the error that the layers above can act on. */
function verdictOn(refusal: Refusal, request: ModelRequest): Error {
  if (overflowIn(refusal)) {
    return new ContextOverflow(
      `${refusal.summary}. Start a new session, send less, or give the model a larger window.`,
    );
  }
  if (request.tools.length > 0 && rejectsTools(refusal.body)) {
    return new ToolsRejected(`${refusal.summary}. Set tool_calls to "text", or choose a model that takes tools.`);
  }
  return refusal;
}

function callsOf({ calls, cutOff }: WireReply, request: ModelRequest): RawCall[] {
  return calls.map((call, index) => {
    const isWhole = typeof call.arguments !== 'string' || parseJson(call.arguments) !== undefined;
    const isCut = cutOff && index === calls.length - 1 && !isWhole;
    return { ...call, name: realName(call.name, request), ...(isCut && { cutOff: true }) };
  });
}

async function generate(remote: Remote, request: ModelRequest, options: GenerateOptions): Promise<ModelReply> {
  const { endpoint, dialect, memory, window } = remote;
  const { signal } = options;
  const { onDelta, retract } = retractable(options.onDelta);
  const known = Quirks.safeParse(await memory.get()).data ?? {};
  let attempt: Attempt = { learnt: known, maxOutput: request.maxOutput, afresh: false };
  const refused: string[] = [];
  for (;;) {
    const body = bodyOf(remote, request, attempt);
    try {
      const response = await callEndpoint(endpoint, dialect.path, { body, signal });
      const { keep, ...reply } = await readReply(response, dialect.reader(onDelta, request), { ...remote, signal });
      // A lesson is kept only once it has worked.
      if (attempt.learnt !== known) await memory.set(attempt.learnt);
      const replay = seal(sourceOf(remote), { keep, afresh: attempt.afresh });
      return { ...reply, calls: callsOf(reply, request), replay };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      retract();
      refused.push(JSON.stringify(body));
      const isNew = (remedy: Attempt): boolean => !refused.includes(JSON.stringify(bodyOf(remote, request, remedy)));
      const next = refused.length < MAX_ATTEMPTS ? remedies(error, attempt).find(isNew) : undefined;
      const named = overflowIn(error)?.window;
      if (named) await window.learn(named);
      if (!next) throw verdictOn(error, request);
      attempt = next;
    }
  }
}

export function remoteModel(remote: Remote): Model {
  return {
    name: remote.name,
    get contextWindow() {
      return remote.window.tokens;
    },
    generate: (request, options) => generate(remote, request, options),
    close: async () => undefined,
  };
}
