import type { ToolSpec } from '../core/model.ts';
import type { Tool } from '../core/tool.ts';
import { specOf, specTokens } from '../core/tool-spec.ts';
import { familyList } from './families.ts';
import type { Ranking } from './ranker.ts';
import type { Toolbox } from './toolbox.ts';

const MAX_BUDGET = 4000;
const WINDOW_SHARE = 1 / 6;

/** A tool is likely when it scores this share of the best tool's score, and this share of small talk's. */
const LIKELY = { ofBest: 0.3, ofSmallTalk: 0.75, foreign: 6 };
/** A request needs a tool, enough to give up the server's cache for it, when it scores this share of the best. */
const NEEDED = { ofBest: 0.8, ofSmallTalk: 1, foreign: 2 };
/** Among thousands of descriptions some always share a word with a request, so a foreign tool must do better. */
const FOREIGN = { ofBest: 0.6, ofSmallTalk: 1.25 };
/** A family with more tools than this is no likelier to be needed as a whole for one of them having been used. */
const MAX_WARM_FAMILY = 40;

/** A request may be a question about an earlier result when it scores this share of the best tool's score as one. */
const MAYBE_FOLLOW_UP = 1 / 4;
/** Among many tools, some one beats that score a little by chance, so a need must beat it by this factor. */
const CLEAR_LEAD = 1.25;

/** Each offered tool with the reason for it. */
export type Offer = Map<Tool, string>;

/** What the next model request is about. */
export interface Need {
  /** The user's message, when there is a new one. */
  request?: string;
  /** Tools that `find_tools` found, that the model called though they were not offered, or that a plan needs. */
  loaded: Tool[];
  /** Tools called in recent turns, latest first. */
  warm: Tool[];
  /** What tools have lately told the model. */
  results: string[];
  /** Whether any output in the conversation was cut. */
  cut: boolean;
  current?: Offer;
}

/** Tokens of schemas that a model with this window is offered at most. */
export function budgetFor(contextWindow: number): number {
  return Math.min(MAX_BUDGET, Math.floor(contextWindow * WINDOW_SHARE));
}

/** The schemas of an offer, in catalog order, so that the same offer is always the same bytes. */
export function specsOf(offer: Offer, toolbox: Toolbox): ToolSpec[] {
  return toolbox.inOrder(offer.keys()).map((tool) => specFor(tool, toolbox));
}

const finderSpecs = new WeakMap<Toolbox, ToolSpec>();

export function specFor(tool: Tool, toolbox: Toolbox): ToolSpec {
  const spec = specOf(tool);
  if (tool.appears !== 'left_out') return spec;
  const whole = finderSpecs.get(toolbox) ?? {
    ...spec,
    description: `${spec.description} ${familyList(toolbox.permitted)}`,
  };
  finderSpecs.set(toolbox, whole);
  return whole;
}

/** Foreign tools do not raise the bar for Quiver's own, so connecting a server takes none of those away. */
function above({ tools, smallTalk, chance }: Ranking, share: typeof LIKELY): Ranking['tools'] {
  const bestOwn = tools.find(({ tool }) => !tool.foreign)?.score ?? 0;
  const least = Math.max(bestOwn * share.ofBest, smallTalk * share.ofSmallTalk);
  const leastForeign = Math.max(
    (tools[0]?.score ?? 0) * Math.max(share.ofBest, FOREIGN.ofBest),
    smallTalk * FOREIGN.ofSmallTalk,
    chance,
  );
  let places = share.foreign;
  return tools.filter(({ tool, score }) => (tool.foreign ? score >= leastForeign && places-- > 0 : score >= least));
}

/** The tools that a request needs and may not use. */
export function unmetNeeds(request: string, toolbox: Toolbox): Tool[] {
  if (toolbox.status.every((entry) => entry.permitted || toolbox.lookUp(entry.name)?.appears)) return [];
  const ranking = toolbox.rank(request);
  const atHand = new Set(above(ranking, LIKELY).flatMap(({ tool }) => (toolbox.refusal(tool) ? [] : tool.name)));
  // One that only does the job of a permitted tool by another name is not missed.
  const isMissed = (tool: Tool): boolean => !atHand.has(tool.name) && !tool.coveredBy?.some((name) => atHand.has(name));
  // Where a foreign tool does the job, its distant relations among Quiver's own are not missed.
  const least = (ranking.tools[0]?.score ?? 0) * NEEDED.ofBest;
  return above(ranking, NEEDED)
    .filter(({ score }) => score >= least)
    .map(({ tool }) => tool)
    .filter(isMissed);
}

/** Tools in the order in which they have a claim on the budget. The first `required` are offered whatever they cost. */
function candidates(need: Need, ranking: Ranking, toolbox: Toolbox): { claims: [Tool, string][]; required: number } {
  const withHelpers = (tool: Tool, why: string): [Tool, string][] => [
    [tool, why],
    ...(tool.helpers ?? []).flatMap((name): [Tool, string][] => {
      const helper = toolbox.lookUp(name);
      return helper ? [[helper, `helps ${tool.name}`]] : [];
    }),
  ];
  const matching = (share: typeof LIKELY): [Tool, string][] =>
    above(ranking, share).flatMap(({ tool, score }) => withHelpers(tool, `matches the request (${score.toFixed(2)})`));
  const relatives = [...new Set(need.warm.map((tool) => tool.family))]
    .map(toolbox.ofFamily)
    .filter((tools) => tools.length <= MAX_WARM_FAMILY);
  const loaded = need.loaded.map((tool): [Tool, string] => [tool, 'the run calls for it']);
  const claims: [Tool, string][] = [
    ...loaded,
    ...matching(NEEDED),
    ...need.loaded.flatMap((tool) => withHelpers(tool, '')),
    ...need.warm.flatMap((tool) => withHelpers(tool, 'used recently')),
    ...matching(LIKELY),
    ...(need.current ?? []),
    ...toolbox.inOrder(relatives.flat()).map((tool): [Tool, string] => [tool, 'its family was used recently']),
  ];
  return { claims, required: loaded.length + 1 };
}

/** `request` without the words that `results` hold. */
function newWords(request: string, results: string[]): string {
  const word = /[\p{L}\p{N}]+/gu;
  const known = new Set(results.flatMap((text) => text.toLowerCase().match(word) ?? []));
  return request.replace(word, (it) => (known.has(it.toLowerCase()) ? '' : it));
}

/**
 * The tools that are worth giving up the cache for. Every question about an earlier result resembles some tool a little,
 * and more so for the words that it takes from that result, as "dinner on Friday" resembles the calendar.
 */
function clearNeeds({ request = '', results }: Need, ranking: Ranking, toolbox: Toolbox): Tool[] {
  const beatingFollowUp = (it: Ranking): Tool[] =>
    it.tools.flatMap(({ tool, score }) => (score >= it.followUp * CLEAR_LEAD ? tool : []));
  const needed = above(ranking, NEEDED).map(({ tool }) => tool);
  if (results.length === 0 || needed.length === 0) return needed;
  const isDoubtful = ranking.followUp >= (ranking.tools[0]?.score ?? 0) * MAYBE_FOLLOW_UP;
  const rankings = isDoubtful ? [ranking, toolbox.rank(newWords(request, results))] : [ranking];
  return rankings.map(beatingFollowUp).reduce((rest, clear) => rest.filter((tool) => clear.includes(tool)), needed);
}

/**
 * Chooses what to offer. The current offer is kept while it has all that is needed, because any change to it costs
 * the server its cache. Selection only saves tokens: it never offers, and never withholds, a permission.
 */
export function chooseOffer(need: Need, toolbox: Toolbox, budget: number): Offer {
  const cost = (tool: Tool): number => specTokens(specFor(tool, toolbox));
  const total = (tools: Iterable<Tool>): number => [...tools].reduce((sum, tool) => sum + cost(tool), 0);
  const { ordinary, appearing } = toolbox;
  const finder = appearing.find((tool) => tool.appears === 'left_out');
  const offer: Offer = new Map();
  for (const tool of appearing) {
    if (tool.appears === 'attended') offer.set(tool, 'someone can answer');
    if (tool.appears === 'cut' && need.cut) offer.set(tool, 'an output was cut');
  }
  let room = budget;
  const fits = (tool: Tool): boolean => {
    room -= cost(tool);
    return room >= 0;
  };
  if (!finder || ordinary.every(fits)) {
    for (const tool of ordinary) offer.set(tool, finder ? 'all permitted tools fit' : 'find_tools is not permitted');
    return offer;
  }
  offer.set(finder, 'other tools are left out');

  const usable = (tool: Tool): boolean => !tool.appears && !toolbox.refusal(tool);
  const ranking =
    need.request === undefined
      ? { tools: [], smallTalk: 0, followUp: 0, chance: 0 }
      : toolbox.rank(need.request, usable);
  const kept = [...(need.current ?? [])].filter(([tool]) => usable(tool));
  const needed = [...need.loaded, ...clearNeeds(need, ranking, toolbox)].filter(usable);
  if (need.current && needed.every((tool) => need.current?.has(tool))) return new Map([...offer, ...kept]);

  let left = budget - total(offer.keys());
  const { claims, required } = candidates(need, ranking, toolbox);
  claims.forEach(([tool, why], place) => {
    if (offer.has(tool) || !usable(tool)) return;
    // However small the window, the best match is worth its cost.
    if (place >= required && cost(tool) > left) return;
    offer.set(tool, why);
    left -= cost(tool);
  });
  return offer;
}
