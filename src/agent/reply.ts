import { QuiverError } from '../core/errors.ts';
import {
  ContextOverflow,
  DEFAULT_CONTEXT_WINDOW,
  type Model,
  type ModelReply,
  type ModelRequest,
} from '../core/model.ts';
import { count } from '../core/text.ts';
import { compact, roomFor } from './compaction.ts';
import { nextOffer } from './offering.ts';
import { requestFor, tokensOf } from './request.ts';
import { type ResolvedCall, resolveCall } from './resolve-call.ts';
import { billFor, type RunScope } from './scope.ts';

const MAX_OVERFLOWS = 4;

export type Reply = Omit<ModelReply, 'calls'> & { calls: ResolvedCall[] };

/** The next request, with any change of offer logged. */
async function prepare({ log, toolbox, model }: RunScope): Promise<ModelRequest> {
  const { specs, change } = nextOffer(log.events, toolbox, model.contextWindow ?? DEFAULT_CONTEXT_WINDOW);
  if (change) await log.append(change);
  return requestFor(log.events, specs, toolbox);
}

/** What the model had said when the user stopped it is kept. */
async function generate(request: ModelRequest, { log, model, signal }: RunScope): Promise<ModelReply> {
  let said = { text: '', reasoning: '' };
  try {
    return await model.generate(request, {
      signal,
      onDelta(delta) {
        if (delta.kind === 'retract') said = { text: '', reasoning: '' };
        else if (delta.kind !== 'notice') said[delta.kind] += delta.text;
        log.show(delta);
      },
    });
  } catch (error) {
    if (signal.aborted && said.text)
      await log.append({ type: 'reply', model: model.name, ...said, calls: [], cutOff: true });
    throw error;
  }
}

function tooLarge({ contextWindow }: Model, cause: ContextOverflow): QuiverError {
  const window = contextWindow ? ` of ${count(contextWindow)} tokens` : '';
  const fix = 'Give the model a larger one, permit fewer tools, or shorten AGENTS.md.';
  return new QuiverError(`Even cut down, the request does not fit the model's window${window}. ${fix}`, { cause });
}

/** Gets and logs the model's next reply, making room in its window first if need be, and again if the server says so. */
export async function nextReply(scope: RunScope): Promise<Reply> {
  const { log, model, toolbox } = scope;
  let request = await prepare(scope);
  let refused: { tokens: number; error: ContextOverflow } | undefined;
  for (let overflows = 0; ; overflows++) {
    if (overflows > 0 || tokensOf(request) > roomFor(scope)) {
      await compact(request.tools, scope);
      request = await prepare(scope);
    }
    if (refused && (overflows > MAX_OVERFLOWS || tokensOf(request) >= refused.tokens))
      throw tooLarge(model, refused.error);
    try {
      const { calls: written, callInReasoning, ...reply } = await generate(request, scope);
      const calls = written.map((call, index) =>
        resolveCall(call, toolbox, call.cutOff || (reply.cutOff && index === written.length - 1)),
      );
      const bill = { ...billFor(reply.usage, scope), estimate: tokensOf(request), window: model.contextWindow };
      await log.append({ type: 'reply', model: model.name, ...reply, ...bill, calls: calls.map(({ call }) => call) });
      return { ...reply, callInReasoning, calls };
    } catch (error) {
      if (!(error instanceof ContextOverflow)) throw error;
      refused = { tokens: tokensOf(request), error };
    }
  }
}
