import type { Brief } from '../core/brief.ts';
import { messageOf } from '../core/errors.ts';
import type { EventOf } from '../core/event.ts';
import type { SessionView } from '../core/tool.ts';
import { visibleEvents } from './history.ts';
import type { CallScope } from './scope.ts';

export function sessionView({ log }: CallScope): SessionView {
  return {
    id: log.id,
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
  for (const { name, briefing } of briefers) {
    const turn = { text, open, data, signal, session: sessionView(scope), maxChars: scope.maxChars() };
    const given = await briefing?.brief(turn).catch((error: unknown) => {
      if (!signal.aborted)
        log.show({ kind: 'notice', text: `The ${name} could not be looked up: ${messageOf(error)}` });
      return [];
    });
    briefs.push(...(given ?? []).map((brief) => ({ ...brief, text: redact.all(brief.text) })));
  }
  return briefs;
}
