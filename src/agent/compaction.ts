import { type EventOf, type LoggedEvent, nextSeq } from '../core/event.ts';
import type { ToolSpec } from '../core/model.ts';
import { head } from '../core/text.ts';
import { estimateTokens } from '../core/tokens.ts';
import { cutsOf, horizonOf, lastTurns, visibleEvents } from './history.ts';
import { picturesInView } from './pictures.ts';
import { messageId, type Piece, piecesOf, shorten } from './pieces.ts';
import { recapOf, summaryRequest } from './recap.ts';
import { correctionFor, requestFor, tokensOf } from './request.ts';
import { billFor, type RunScope } from './scope.ts';

type Compaction = EventOf<'compaction'>;

/** What is left of an old result: enough to tell what it was. */
const STUB_CHARS = 100;
/** Below this, the notice of a cut would take the room that the cut saves. */
const WORTH_CUTTING = 250;
/** What a call and the stub of its result take at the least. */
const CALL_TOKENS = 100;
const MIN_TASK_CHARS = 1000;
const MAX_REPLY_TOKENS = 16_000;
const MAX_SUMMARY_TOKENS = 2000;
/** After an overflow that the estimate did not foresee, the request is brought down to this share of itself. */
const AFTER_SURPRISE = 0.7;

/** The tokens that a request may take, in the estimate's terms, so that a fifth of the window is left for the reply. */
export function roomFor({ model, log }: RunScope): number {
  const window = model.contextWindow ?? Infinity;
  return (window - Math.min(MAX_REPLY_TOKENS, window / 5)) / correctionFor(model.name, log.events);
}

/** A compaction that is being worked out, and the size of the request that it would leave. */
class Draft {
  readonly event: Compaction = { type: 'compaction', cuts: {} };
  readonly #scope: RunScope;
  readonly #tools: ToolSpec[];
  readonly #earlier: Map<string, number>;

  constructor(scope: RunScope, tools: ToolSpec[]) {
    this.#scope = scope;
    this.#tools = tools;
    this.#earlier = cutsOf(scope.log.events);
  }

  get events(): LoggedEvent[] {
    const { events } = this.#scope.log;
    return [...events, { ...this.event, seq: nextSeq(events), at: '' }];
  }

  size(): number {
    return tokensOf(requestFor(this.events, this.#tools, this.#scope.toolbox, this.#scope.model.sees));
  }

  /** Takes pictures out of view, oldest first and only from `before` that `seq`, until the request fits `tokens`. */
  dropPictures(tokens: number, before = Infinity): void {
    if (this.#scope.model.sees === false) return;
    for (const { id, seq } of picturesInView(this.events))
      if (seq < before && this.size() > tokens) this.event.cuts[id] = 0;
  }

  /** Returns the tokens saved. */
  cut({ id, text }: Piece, chars: number): number {
    const before = this.event.cuts[id] ?? this.#earlier.get(id);
    if (Math.min(before ?? Infinity, text.length) < chars + WORTH_CUTTING - STUB_CHARS) return 0;
    this.event.cuts[id] = chars;
    return estimateTokens(shorten(id, text, before)) - estimateTokens(shorten(id, text, chars));
  }
}

/** The model's notes on `events`. A run goes on without them, on the record of calls alone, rather than fail. */
async function summarise(
  events: readonly LoggedEvent[],
  room: number,
  tokens: number,
  scope: RunScope,
): Promise<Pick<Compaction, 'usage' | 'cost'> & { summary: string }> {
  const { model, signal, log } = scope;
  const tell = (text: string): void => log.show({ kind: 'notice', text });
  tell('Summarising the earlier conversation to make room.');
  const earlier = horizonOf(log.events).recap
    ? log.events.findLast((event) => event.type === 'compaction' && event.recap)
    : undefined;
  const notes = earlier?.type === 'compaction' ? (earlier.recap?.summary ?? '') : '';
  const reply = await model
    .generate(summaryRequest(notes, events, Math.floor(room * 0.75), tokens), { signal, onDelta: () => undefined })
    .catch(() => undefined);
  signal.throwIfAborted();
  if (!reply?.text.trim())
    tell('The model wrote no summary, so it goes on from your messages and the record of its calls.');
  let summary = reply?.text.trim() || notes;
  while (estimateTokens(summary) > tokens * 1.2) summary = head(summary, Math.floor(summary.length * 0.9));
  return { summary: scope.redact.all(summary), ...billFor(reply?.usage, scope) };
}

/** Where to start keeping: as many of the last rounds as take up `tokens`, and at least the very last. */
function keepFrom(visible: readonly LoggedEvent[], tokens: number): number {
  let [from, used] = [0, 0];
  for (const event of visible.toReversed()) {
    used += piecesOf(event).reduce((sum, piece) => sum + estimateTokens(piece.text), 0);
    if (event.type !== 'reply' && event.type !== 'input') continue;
    if (from > 0 && used > tokens) break;
    from = event.seq;
  }
  return from;
}

/**
 * Makes room in the window. Each compaction costs the server its cache, so it frees half of the room at once, by the
 * mildest means that will do: cutting old results, then summarising old rounds, and only then cutting what is new.
 */
export async function compact(tools: ToolSpec[], scope: RunScope): Promise<void> {
  const { log } = scope;
  const draft = new Draft(scope, tools);
  const visible = visibleEvents(log.events);
  let size = draft.size();
  const room = size > roomFor(scope) ? roomFor(scope) : size * AFTER_SURPRISE;
  const fixed = tokensOf({ ...requestFor(log.events, tools, scope.toolbox), messages: [] });
  const free = Math.max(0, room - fixed);
  const target = fixed + free / 2;

  const lastRound = keepFrom(visible, 0);
  // What was said in words is left to the summary.
  const bulk = visible.flatMap((event) =>
    event.seq < lastRound ? piecesOf(event).filter(({ id }) => id !== messageId(event.seq)) : [],
  );
  // The pictures of the present task outlast old text, which can be read again.
  draft.dropPictures(target, lastTurns(log.events, 1)[0]?.seq ?? 0);
  size = draft.size();
  for (const piece of bulk) if (size > target) size -= draft.cut(piece, STUB_CHARS);
  draft.dropPictures(target, lastRound);
  size = draft.size();

  const noteTokens = Math.floor(Math.min(MAX_SUMMARY_TOKENS, free / 8));
  async function recapUpTo(from: number): Promise<void> {
    const { summary, ...bill } = await summarise(
      visible.filter(({ seq }) => seq < from),
      room,
      noteTokens,
      scope,
    );
    // The recap repeats the user's message, and cannot be cut once it is written.
    const task = lastTurns(log.events, 1).slice(0, 1).flatMap(piecesOf);
    for (const piece of task) draft.cut(piece, Math.max(MIN_TASK_CHARS, Math.floor(free / 2 / task.length)));
    const text = recapOf(log.events, { from, summary, cuts: cutsOf(draft.events), chars: noteTokens * 2 });
    Object.assign(draft.event, bill, { recap: { from, text, summary } });
  }

  const calls = visible.flatMap((event) => (event.type === 'reply' && event.seq === lastRound ? event.calls : []));
  const from = keepFrom(visible, free / 4);
  // With this many calls in one round, each result would be cut to nothing, and a summary of them says more.
  if (calls.length * CALL_TOKENS > free / 2 && size > room) await recapUpTo(nextSeq(log.events));
  // A summary takes a request of its own, so it waits until cutting no longer frees a quarter of the room.
  else if (size > fixed + free * 0.75 && visible.some(({ type, seq }) => type === 'reply' && seq < from))
    await recapUpTo(from);

  const rest = visibleEvents(draft.events).flatMap(piecesOf);
  let chars = rest.reduce((most, piece) => Math.max(most, piece.text.length), 0);
  function shrinkTo(least: number): void {
    while (chars > least && draft.size() > room) {
      chars = Math.max(STUB_CHARS, Math.floor(chars * 0.8));
      for (const piece of rest) draft.cut(piece, chars);
    }
  }
  shrinkTo(MIN_TASK_CHARS);
  draft.dropPictures(room);
  shrinkTo(STUB_CHARS);
  await log.append(draft.event);
}
