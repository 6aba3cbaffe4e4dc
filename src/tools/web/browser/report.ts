/** Tells the model how the page stands after a call. */
import type { Picture } from '../../../core/picture.ts';
import { head } from '../../../core/text.ts';
import type { ToolContext, ToolResult } from '../../../core/tool.ts';
import { echoTest } from './history.ts';
import type { Failure } from './proxy.ts';
import { hiding, type Snapshot } from './snapshot.ts';
import type { Step } from './steps.ts';
import type { Tab } from './tab.ts';
import { changes, heading, whole } from './view.ts';

const MAX_REFUSALS = 3;
const MAX_CHARS = 12_000;
/** For the line that says how to read on. */
const FOOTER_CHARS = 120;

/** What the steps of one call have come to. */
export interface Visit {
  /** The last that it used, which may be closed by now. */
  tab?: Tab;
  problem?: string;
  signedIn: boolean;
  pictures: Picture[];
  /** The snapshots that it asked for. */
  views: { snapshot: Snapshot; step?: Step }[];
}

function notesOf({ tab, problem, pictures }: Visit, failures: Failure[]): string {
  const refusals = failures.filter(({ refused, why }) => refused && !problem?.includes(why));
  const lines = [
    problem,
    ...refusals.slice(0, MAX_REFUSALS).map(({ why }) => `A request of the page was refused: ${why}`),
    refusals.length > MAX_REFUSALS && `So were requests to ${refusals.length - MAX_REFUSALS} more addresses.`,
    pictures.length > 0 && 'Took a screenshot, which the user can see.',
    ...(tab?.notes ?? []),
  ];
  tab?.notes.clear();
  return hiding(tab?.passwords ?? new Set())(lines.filter(Boolean).join('\n'));
}

/** `open` is the session's tab, if it still has one. */
export function report(
  visit: Visit,
  open: Tab | undefined,
  last: Step | undefined,
  failures: Failure[],
  { session, maxChars }: ToolContext,
): ToolResult {
  const { tab, problem, pictures } = visit;
  const limit = Math.min(maxChars, MAX_CHARS);
  const notes = head(notesOf(visit, failures), Math.floor(limit / 2));
  const now = open?.latest?.url === 'about:blank' ? undefined : open?.latest;
  const endsInView = last?.action === 'snapshot' && !problem;
  const views = now && !endsInView ? [...visit.views, { snapshot: now }] : visit.views;

  let before = tab?.shown;
  const parts = views.map(({ snapshot, step }) => {
    const title = heading(snapshot);
    const room = Math.max(Math.floor((limit - notes.length) / views.length) - title.length - FOOTER_CHARS, 100);
    const body = step ? whole(snapshot, room, step.offset, step.value) : changes(snapshot, before, room);
    before = snapshot;
    return { snapshot, text: `${title}\n${body}`.trim() };
  });
  if (open) open.shown = now;

  const isEcho = echoTest(session);
  const links = parts.flatMap(({ snapshot, text }) =>
    [...text.matchAll(/@e(\d+)/g)].flatMap(([, ref]) => {
      const { link, site = '' } = snapshot.targets.get(Number(ref)) ?? {};
      return link && !isEcho(link, site) ? link : [];
    }),
  );
  const closed = open || problem ? '' : 'The browser is closed. Its logins are kept.';
  const signedIn = visit.signedIn || tab?.latest?.signedIn || (tab?.passwords && [...tab.passwords].some(Boolean));
  return {
    ok: !problem,
    text: [notes, ...parts.map(({ text }) => text), closed].filter(Boolean).join('\n\n'),
    data: { url: now?.url, title: now?.title, lastRef: tab?.lastRef },
    marks: !tab ? [] : signedIn ? ['outside', 'private'] : ['outside'],
    links: [...new Set(links)],
    sources: now?.url.startsWith('http') ? [{ url: now.url, title: now.title, read: true }] : undefined,
    pictures: pictures.length > 0 ? pictures : undefined,
  };
}
