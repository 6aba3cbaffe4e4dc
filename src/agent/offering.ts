import { type EventOf, eventsOf, type LoggedEvent } from '../core/event.ts';
import type { ToolSpec } from '../core/model.ts';
import type { Tool } from '../core/tool.ts';
import { specTokens } from '../core/tool-spec.ts';
import { budgetFor, chooseOffer, type Need, specsOf } from '../selection/offer.ts';
import type { Toolbox } from '../selection/toolbox.ts';
import { lastTurns, visibleEvents } from './history.ts';
import { PLAN_TOOL, planOf } from './planning.ts';

/** A tool stays warm for the present turn and this many before it. */
const WARM_TURNS = 3;

/** The words that a message is ranked by. An attachment counts by its name, not by all that it holds. */
export function requestOf(input: Pick<EventOf<'input'>, 'text' | 'attachments'>): string {
  return [input.text, ...input.attachments.map((attachment) => attachment.name)].join(' ');
}

function needOf(events: readonly LoggedEvent[], toolbox: Toolbox): Need {
  const visible = visibleEvents(events);
  const tools = (names: string[]): Tool[] => [...new Set(names)].flatMap((name) => toolbox.lookUp(name) ?? []);
  const offer = eventsOf(events, 'offer').at(-1);
  const latest = visible.slice(
    Math.max(
      0,
      visible.findLastIndex(({ type }) => type === 'input' || type === 'reply'),
    ),
  );
  const [input] = eventsOf(latest, 'input');
  const called = eventsOf(lastTurns(visible, WARM_TURNS + 1), 'call_finished').map((result) => result.name);
  const steps = input?.mode === 'approved' ? planOf(events).map((step) => step.text) : [];
  const used = eventsOf(latest, 'call_finished').flatMap((result) => [result.name, ...(result.offer ?? [])]);
  return {
    request: steps.length > 0 ? steps.join('\n') : input && requestOf(input),
    // To plan is to look around first, whatever the request is about.
    loaded: tools([...used, ...(input?.mode ? [PLAN_TOOL] : []), ...(input?.mode === 'plan' ? ['read_file'] : [])]),
    warm: tools(called.reverse()),
    cut: [...eventsOf(visible, 'call_finished'), ...eventsOf(visible, 'input').flatMap((it) => it.attachments)].some(
      (output) => output.artifact,
    ),
    current:
      offer && new Map(offer.tools.flatMap(({ name, why }) => tools([name]).map((tool) => [tool, why] as const))),
  };
}

/** The schemas for the next request and, where they or their guidance are new, the event that says so. */
export function nextOffer(
  events: readonly LoggedEvent[],
  toolbox: Toolbox,
  contextWindow: number,
): { specs: ToolSpec[]; change?: EventOf<'offer'> } {
  const need = needOf(events, toolbox);
  const offer = chooseOffer(need, toolbox, budgetFor(contextWindow));
  const specs = specsOf(offer, toolbox);
  const offered = toolbox.permitted.filter((tool) => offer.has(tool));
  const given = new Set(eventsOf(visibleEvents(events), 'offer').flatMap((event) => event.guidance));
  const guidance = [...new Set(offered.flatMap((tool) => tool.family.guidance ?? []))].filter((it) => !given.has(it));
  const unchanged = need.current?.size === offer.size && offered.every((tool) => need.current?.has(tool));
  if (unchanged && guidance.length === 0) return { specs };
  const tools = offered.map((tool) => ({ name: tool.name, why: offer.get(tool) ?? '' }));
  const tokens = specs.reduce((sum, spec) => sum + specTokens(spec), 0);
  return { specs, change: { type: 'offer', tools, guidance, tokens } };
}
