import { type Effect, onlyReads } from '../core/effect.ts';
import { type GrantTarget, SEND_ANYTHING } from '../core/grant.ts';
import type { Concern } from '../core/question.ts';
import { isInside } from '../core/workspace.ts';
import { concernsOf, hostOf, type Situation } from './concerns.ts';
import { urlKey } from './exposure.ts';

export type Decision =
  { verdict: 'allow' } | { verdict: 'ask'; concerns: Concern[] } | { verdict: 'deny'; why: string };

/** What the user has said yes to in advance, for the tool in question. */
export interface Consent {
  wholeTool: boolean;
  grants: readonly GrantTarget[];
}

/** What could reach another user's data. The reason names no path, since a real path tells where a link leads. */
function denialToMember(effect: Effect, { workspace, hasSandbox }: Situation): string | undefined {
  if ('path' in effect && !isInside(workspace, effect.path))
    return 'Only an admin may use files outside the workspace.';
  if (effect.kind === 'command' && !(effect.sandboxed && hasSandbox))
    return 'Only an admin may run commands without a sandbox.';
  return effect.kind === 'configure' ? "Only an admin may change Quiver's configuration." : undefined;
}

/** Why nobody may approve this effect, written for the model. */
function denialOf(effect: Effect, situation: Situation): string | undefined {
  const { member, hidden, planning, allowHosts, exposure } = situation;
  const toMember = member && denialToMember(effect, situation);
  if (toMember) return toMember;
  if ('path' in effect && hidden.some((folder) => isInside(folder, effect.path))) {
    return `${effect.path} is part of Quiver's own configuration or data, which no tool may touch.`;
  }
  if (planning && !onlyReads(effect) && effect.kind !== 'converse') {
    return 'In plan mode you can only read. Make this a step of the plan.';
  }
  if (effect.kind === 'fetch' && situation.urlsClosed) {
    return `No tool may open a URL, because web_fetch is ${situation.urlsClosed}.`;
  }
  if (effect.kind === 'fetch' && effect.privateAddress) {
    const host = hostOf(effect.url);
    if (!allowHosts.includes(host) && (member || !exposure.typedUrls.has(urlKey(effect.url)))) {
      return `${host} is a private address. ${member ? 'An admin' : 'The user'} can add it to network.allow_hosts.`;
    }
  }
  return undefined;
}

function covers(grant: GrantTarget, { grant: wanted }: Concern): boolean {
  if (grant.rule === 'mcp_exposed' && wanted.rule === 'mcp') return grant.target === wanted.target;
  if (grant.rule !== wanted.rule) return false;
  return grant.rule.endsWith('_outside') ? isInside(grant.target, wanted.target) : grant.target === wanted.target;
}

const isOpenRecipient = (effect: Effect, { grants }: Consent): boolean =>
  effect.kind === 'send' &&
  grants.some(({ rule, target }) => rule === SEND_ANYTHING && target === effect.to.toLowerCase());

/** Decides a call from its effects. The strictest rule wins, and consent turns ask into allow but never lifts a denial. */
export function decide(effects: Effect[], situation: Situation, consent: Consent): Decision {
  const why = effects.map((effect) => denialOf(effect, situation)).find(Boolean);
  if (why) return { verdict: 'deny', why };
  const concerns = effects
    .filter((effect) => !isOpenRecipient(effect, consent))
    .flatMap((effect) => concernsOf(effect, situation))
    .filter((concern) => !consent.wholeTool && !consent.grants.some((grant) => covers(grant, concern)));
  return concerns.length > 0 ? { verdict: 'ask', concerns } : { verdict: 'allow' };
}
