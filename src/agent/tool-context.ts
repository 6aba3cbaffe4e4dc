import { eventsOf } from '../core/event.ts';
import type { Call } from '../core/model.ts';
import type { Mark, Tool, ToolContext } from '../core/tool.ts';
import { runOf } from './history.ts';
import { isPlanning, planOf } from './planning.ts';
import type { CallScope } from './scope.ts';

/** `readOnly` holds the protected paths, which are known only once the call's checkpoint has been taken. */
export function contextFor(call: Call, tool: Tool, scope: CallScope, readOnly: string[] = []): ToolContext {
  const { log, asker, signal, toolbox } = scope;
  return {
    workspace: scope.workspace,
    signal,
    maxChars: scope.maxChars,
    settings: scope.settings,
    registry: { status: () => toolbox.status, find: toolbox.find },
    confine: (argv, network) => scope.sandbox.confine(argv, { network, readOnly }),
    async remember(step) {
      await scope.journal.add(runOf(log), tool.family.name, step);
    },
    plan: {
      read: () => planOf(log.events),
      awaitsApproval: () => isPlanning(log.events),
      write: (steps) => log.append({ type: 'plan', steps }),
    },
    async readArtifact(id) {
      const content = await scope.blobs.get(log.id, id);
      const source = eventsOf(log.events, 'call_finished').find((result) => result.artifact === id);
      const marks: Mark[] = source ? (source.marks ?? []) : ['outside', 'private'];
      return content && { text: Buffer.from(content).toString(), marks };
    },
    async clarify(text, options) {
      const earlier = eventsOf(log.events, 'answer').find((event) => event.callId === call.id)?.answer;
      if (earlier?.kind === 'text') return earlier.text || undefined;
      const question = { kind: 'clarify' as const, text, options };
      await log.append({ type: 'question', callId: call.id, question });
      const answer = scope.redact.known((await asker?.clarify(question, signal)) ?? '');
      await log.append({ type: 'answer', callId: call.id, answer: { kind: 'text', text: answer } });
      return answer || undefined;
    },
  };
}
