import type { Brief } from '../core/brief.ts';
import { messageOf } from '../core/errors.ts';
import type { EventOf } from '../core/event.ts';
import { once } from '../core/once.ts';
import type { SessionView } from '../core/tool.ts';
import { cutsOf, runOf, visibleEvents } from './history.ts';
import { piecesOf } from './pieces.ts';
import type { CallScope } from './scope.ts';

export function sessionView({ log }: CallScope): SessionView {
  const cuts = once(() => cutsOf(log.events));
  return {
    id: log.id,
    chat: runOf(log).sessionId,
    isCut: (event) => piecesOf(event).some(({ id }) => cuts().has(id)),
    events: log.events,
    get visible() {
      return visibleEvents(log.events);
    },
  };
}

/** What the families have to say beside a message. One that fails is told to the user, and does not cost them the run. */
export async function briefsFor(
  { text, open }: Pick<EventOf<'input'>, 'text' | 'open'>,
  scope: CallScope,
): Promise<Brief[]> {
  const { briefers, data, signal, redact, log } = scope;
  const briefs: Brief[] = [];
  const notify = (line: string): void => log.show({ kind: 'notice', text: line });
  for (const { name, briefing } of briefers) {
    const turn = {
      text: redact.known(text),
      open,
      data,
      signal,
      notify,
      session: sessionView(scope),
      maxChars: scope.maxChars(),
    };
    const given = await briefing?.brief(turn).catch((error: unknown) => {
      if (!signal.aborted) notify(`The ${name} could not be looked up: ${messageOf(error)}`);
      return [];
    });
    briefs.push(...(given ?? []).map((brief) => ({ ...brief, text: redact.all(brief.text) })));
  }
  return briefs;
}
