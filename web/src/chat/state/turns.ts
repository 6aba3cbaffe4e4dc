import { unfolded } from '../../../../src/core/delegated.ts';
import type { EventOf, LoggedEvent, SessionEvent } from '../../../../src/core/event.ts';
import type { PlanStep } from '../../../../src/core/plan.ts';

export type Logged<Type extends SessionEvent['type']> = EventOf<Type> & { seq: number; at: string };

/** One message of the user's and the run that answered it. */
export interface Turn {
  input: Logged<'input'>;
  /** The run's events, from `input` on. */
  events: LoggedEvent[];
  /** What background work posted between this message and the next. A rewind does not take it back. */
  posts: Logged<'post'>[];
  /** The offer and the plan in force at its end, which an earlier turn may have made. */
  offer?: Logged<'offer'>;
  plan?: PlanStep[];
  /** Its latest undo, unless the run has changed more since. */
  undo?: Logged<'undo'>;
  /** Absent while the run goes on, also after it was continued. */
  end?: Logged<'end'>;
  /** The `seq` of the rewind that took it back. */
  supersededBy?: number;
}

function add(turn: Turn, event: LoggedEvent): void {
  turn.events.push(event);
  if (event.type === 'offer') turn.offer = event;
  if (event.type === 'plan') turn.plan = event.steps;
  if (unfolded([event]).some((it) => it.type === 'call_finished' && it.changes?.length)) turn.undo = undefined;
  if (event.type !== 'trim') turn.end = event.type === 'end' ? event : undefined;
}

const isSame = (a: Turn, b: Turn): boolean =>
  a.events.length === b.events.length &&
  a.posts.length === b.posts.length &&
  a.supersededBy === b.supersededBy &&
  a.undo === b.undo &&
  a.offer === b.offer &&
  a.plan === b.plan;

/**
 * Groups a stretch of a log into turns. `standing` is what was in force before it. A turn that is as it was in
 * `previous` keeps its identity, so that it is not rendered again.
 */
export function turnsOf(
  events: readonly LoggedEvent[],
  standing: readonly LoggedEvent[] = [],
  previous: Turn[] = [],
): Turn[] {
  const turns: Turn[] = [];
  const first = {
    offer: standing.findLast((event) => event.type === 'offer'),
    plan: standing.findLast((event) => event.type === 'plan')?.steps,
  };
  for (const event of events) {
    const current = latestOf(turns);
    if (event.type === 'input') {
      const { offer, plan } = current ?? first;
      turns.push({ input: event, events: [event], posts: [], offer, plan });
    } else if (event.type === 'rewind') {
      for (const turn of turns) if (turn.input.seq >= event.from) turn.supersededBy ??= event.seq;
    } else if (event.type === 'undo') {
      const undone = turns.find(({ input }) => input.seq === event.run);
      if (undone) undone.undo = event;
    } else if (event.type === 'post') {
      turns.at(-1)?.posts.push(event);
    } else if (current && event.type !== 'system') {
      add(current, event);
    }
  }
  const known = new Map(previous.map((turn) => [turn.input.seq, turn]));
  return turns.map((turn) => {
    const before = known.get(turn.input.seq);
    return before && isSame(before, turn) ? before : turn;
  });
}

export function latestOf(turns: readonly Turn[]): Turn | undefined {
  return turns.findLast((turn) => turn.supersededBy === undefined);
}

export function openQuestionOf(turn: Turn | undefined): Logged<'question'> | undefined {
  // A sub-agent's question that a restart cut short is never answered, but the call that it came under is finished.
  const last = turn?.events.findLast(({ type }) => ['question', 'answer', 'call_finished', 'end'].includes(type));
  return last?.type === 'question' ? last : undefined;
}

/** How full the model's window was at the latest reply of these turns. */
export function contextOf(turns: readonly Turn[]): { used: number; window?: number; estimated: boolean } | undefined {
  const reply = turns
    .flatMap((turn) => turn.events.filter((event) => event.type === 'reply'))
    .findLast(({ usage, estimate }) => usage ?? estimate);
  if (!reply) return undefined;
  const { usage, estimate = 0, window } = reply;
  return { used: usage ? usage.input + usage.output : estimate, window, estimated: !usage };
}
