import type { Effect } from '../core/effect.ts';
import { messageOf } from '../core/errors.ts';
import type { EventOf } from '../core/event.ts';
import type { Call } from '../core/model.ts';
import type { Approval } from '../core/question.ts';
import type { Tool, ToolContext, ToolResult } from '../core/tool.ts';
import { type Concern, decide } from '../policy/decide.ts';
import { bound } from './bound.ts';
import type { ResolvedCall } from './resolve-call.ts';
import type { CallScope } from './scope.ts';

export type CallResult = EventOf<'call_finished'>;
type Outcome = Omit<CallResult, 'type' | 'callId' | 'name'>;

interface ReadyCall {
  call: Call;
  tool: Tool;
  input: unknown;
  context: ToolContext;
}

/** What is left to do for a call once it has been decided on. */
interface Step {
  /** It only reads and needs no answer, so it may run beside others like it. */
  concurrent: boolean;
  run(): Promise<Outcome>;
}

const NOT_RUN: Outcome = { outcome: 'skipped', text: 'Not run: the user stopped the run.' };

function contextFor(call: Call, scope: CallScope): ToolContext {
  const { log, asker, signal, toolbox } = scope;
  return {
    workspace: scope.workspace,
    signal,
    maxChars: scope.maxChars,
    settings: scope.settings,
    registry: { status: () => toolbox.status, find: toolbox.find },
    async readArtifact(id) {
      const content = await scope.blobs.get(log.id, id);
      return content && Buffer.from(content).toString();
    },
    async clarify(text, options) {
      const question = { kind: 'clarify' as const, text, options };
      await log.append({ type: 'question', callId: call.id, question });
      const answer = (await asker?.clarify(question, signal)) ?? '';
      await log.append({ type: 'answer', callId: call.id, answer: { kind: 'text', text: answer } });
      return answer || undefined;
    },
  };
}

/** Gets the user's word on a call. Returns the outcome of a call that may not go on. */
async function ask(ready: ReadyCall, concerns: Concern[], scope: CallScope): Promise<Outcome | undefined> {
  const { call, tool, input, context } = ready;
  if (!scope.asker) {
    const reasons = [...new Set(concerns.map((concern) => concern.reason))].join(' and ');
    const text = `Not run: to ${reasons} needs the user's approval, and nobody is here to give it. Do not retry; tell the user.`;
    return { outcome: 'unattended', text };
  }
  // A preview that fails says nothing to the model, which has no permission yet to learn why.
  const changes = (await tool.preview?.(input, context).catch(() => undefined)) ?? [];
  const actions = concerns.map(({ reason, target }) => ({ reason, target }));
  const question: Approval = { kind: 'approval', tool: tool.name, actions, changes };
  await scope.log.append({ type: 'question', callId: call.id, question });
  const answer = await scope.asker.approve(question, scope.signal).catch((error: unknown) => {
    if (!scope.signal.aborted) throw error;
  });
  if (!answer) return NOT_RUN;
  await scope.log.append({ type: 'answer', callId: call.id, answer });
  if (answer.kind !== 'no') return undefined;
  const reason = answer.reason ? `: ${answer.reason}` : '. Do not try it another way; ask what they want instead.';
  return { outcome: 'refused', text: `Not run. The user said no${reason}` };
}

function failure(error: unknown, signal: AbortSignal): ToolResult {
  return { ok: false, text: signal.aborted ? 'Stopped by the user before it finished.' : messageOf(error) };
}

async function execute({ call, tool, input, context }: ReadyCall, scope: CallScope): Promise<Outcome> {
  if (scope.signal.aborted) return NOT_RUN;
  await scope.log.append({ type: 'call_started', call });
  const result = await tool.run(input, context).catch((error: unknown) => failure(error, scope.signal));
  const limit = Math.min(result.limit ?? Infinity, scope.maxChars);
  const redactValue = (_: string, value: unknown): unknown => (typeof value === 'string' ? scope.redact(value) : value);
  return {
    outcome: result.ok === false ? 'failed' : 'ok',
    ...(await bound(scope.redact(result.text), { limit, dropped: result.dropped }, scope)),
    data: result.data && JSON.parse(JSON.stringify(result.data, redactValue)),
    changes: result.changes?.map((change) => ({ ...change, diff: scope.redact(change.diff) })),
    marks: tool.marks,
    offer: result.offer,
  };
}

async function plan(resolved: ResolvedCall, scope: CallScope): Promise<Step> {
  const settled = (outcome: Outcome): Step => ({ concurrent: true, run: async () => outcome });
  if (scope.signal.aborted) return settled(NOT_RUN);
  if ('problem' in resolved) return settled({ outcome: resolved.outcome, text: resolved.problem });

  const ready = { ...resolved, context: contextFor(resolved.call, scope) };
  let effects: Effect[];
  try {
    effects = await ready.tool.effects(ready.input, ready.context);
  } catch (error) {
    return settled({ outcome: 'failed', text: messageOf(error) });
  }
  const { verdict, concerns } = decide(effects, { workspace: scope.workspace.root, hidden: scope.workspace.hidden });
  if (verdict === 'deny') {
    const text = concerns.map(({ reason, target }) => `Denied: no tool may ${reason} (${target}).`).join('\n');
    return settled({ outcome: 'refused', text });
  }
  if (verdict === 'ask' && !scope.preapproved(ready.tool)) {
    return { concurrent: false, run: async () => (await ask(ready, concerns, scope)) ?? execute(ready, scope) };
  }
  return { concurrent: effects.every((effect) => effect.kind === 'read_file'), run: () => execute(ready, scope) };
}

/** Records the one result that every call gets. */
export async function finishCall(call: Call, outcome: Outcome, scope: CallScope): Promise<CallResult> {
  const result: CallResult = { type: 'call_finished', callId: call.id, name: call.name, ...outcome };
  await scope.log.append(result);
  return result;
}

/**
 * The second half of the call path, which every call takes: effects, decide, ask, record the start, run, bound and
 * redact, record the result. Neighbouring reads run together; anything else waits for all before it, and is decided
 * on only after earlier changes have been made. Rejects only when the log cannot be written.
 */
export async function runCalls(calls: ResolvedCall[], scope: CallScope): Promise<CallResult[]> {
  const results: Promise<CallResult>[] = [];
  for (const resolved of calls) {
    const step = await plan(resolved, scope);
    if (!step.concurrent) await Promise.all(results);
    const result = step.run().then((outcome) => finishCall(resolved.call, outcome, scope));
    results.push(result);
    // A failure is raised by the next wait on `results`; until then it must not count as unhandled.
    if (step.concurrent) result.catch(() => undefined);
    else await result;
  }
  return Promise.all(results);
}
