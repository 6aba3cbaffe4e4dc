import type { Effect } from '../../../core/effect.ts';
import type { ToolContext } from '../../../core/tool.ts';
import { fetchEffect } from '../fetch/download.ts';
import { BROWSER } from './browser.ts';
import { echoTest } from './history.ts';
import type { Input } from './input.ts';
import { type Step, stepsOf } from './steps.ts';

/** What was decided on for a call. The page may have changed by the time it runs, so each step is held to this. */
export interface Declared {
  /** The origins that it may type into. */
  sites: Set<string>;
  /** The links that it may click. */
  links: Set<string>;
  /** The private hosts that stay open once it has ended. */
  standingHosts: readonly string[];
}

const declared = new WeakMap<Input, Declared>();

export const declaredFor = (input: Input): Declared =>
  declared.get(input) ?? { sites: new Set(), links: new Set(), standingHosts: [] };

const ENTERING: Step['action'][] = ['click', 'fill', 'select', 'press'];

export function effectsOf(input: Input, { outside, session }: ToolContext): Effect[] {
  const tab = outside.keep(BROWSER).tabOf(session.id);
  const steps = stepsOf(input);
  const isEcho = echoTest(session);
  const effects: Effect[] = [];
  const typed = new Map<string, string[]>();
  const links = new Set<string>();
  let expected = tab?.latest?.focus ?? '';

  const entry = tab?.approvedUrl;
  const stays = steps[0]?.action !== 'open' && steps[0]?.action !== 'close';
  const isOnApproved = (url = ''): boolean => entry !== undefined && url.startsWith(`${new URL(entry).origin}/`);
  // A private host is open to one call, so each call on its pages names the address that the user gave.
  if (entry && stays && isOnApproved(tab?.latest?.url)) effects.push(fetchEffect(entry));

  for (const { action, ref, value } of steps) {
    if (action === 'open' && value) {
      // The fragment stays, since a page's scripts can read it.
      effects.push({ kind: 'fetch', url: value, plain: true });
      expected = new URL(value).origin;
    }
    if (!ENTERING.includes(action)) continue;
    effects.push({ kind: 'change', what: 'a page in the browser' });
    const target = ref === undefined ? undefined : tab?.latest?.targets.get(ref);
    // A ref that is stale already will fail, and is not worth a question.
    if (ref !== undefined && !target && tab && ref <= tab.lastRef) continue;
    const site = target?.site ?? expected;
    const link = action === 'click' && value === undefined ? target?.link : undefined;
    const leaves = link !== undefined && new URL(link).origin !== site;
    if (link && (leaves || !(isEcho(link, site) || isOnApproved(link)))) {
      effects.push(fetchEffect(link));
      links.add(link);
    } else if (site) {
      const what = [action, target?.label ?? (ref === undefined ? '' : `@e${ref}`)].filter(Boolean).join(' ');
      typed.set(site, [...(typed.get(site) ?? []), value === undefined ? what : `${what}: ${value}`]);
    }
    expected = site;
  }
  declared.set(input, { sites: new Set(typed.keys()), links, standingHosts: outside.allowHosts });
  return [...effects, ...[...typed].map(([url, texts]): Effect => ({ kind: 'type', url, text: texts.join('\n') }))];
}
