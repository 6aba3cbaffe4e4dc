/** Reads a page: its text, what its refs stand for, and whether it may be signed in. */
import type { Frame, Locator, Page } from 'playwright-core';
import * as z from 'zod';
import { QuiverError } from '../../../core/errors.ts';
import { orAbort } from '../../../core/or-abort.ts';
import { count, oneLine } from '../../../core/text.ts';
import { type Element, outline, Tree } from './outline.ts';

const MAX_ELEMENTS = 100_000;
const MAX_LINK_CHARS = 4096;
const READ_MS = 40_000;
const HIDDEN = '••••';
/** A shorter password is hidden only where it is a whole text, since hiding each "a" on a page would give it away. */
const MIN_EMBEDDED = 4;

export interface Target {
  /** Differs once the element, its name, its row or its document is another. */
  identity: string;
  element: Locator;
  label: string;
  /** The origin of the frame that holds it, or '' where that is no web site. */
  site: string;
  link?: string;
}

export interface Snapshot {
  page: Page;
  url: string;
  title: string;
  /** Tells one load of a page from another. */
  document: string;
  lines: string[];
  targets: Map<number, Target>;
  /** The site that a key goes to. */
  focus: string;
  signedIn: boolean;
}

const Facts = z.object({
  born: z.number(),
  base: z.string(),
  elements: z.number(),
  stores: z.boolean(),
  edits: z.boolean(),
});
/** It also gives editors and folded sections a role, without which they would get no ref. */
const FACTS = `(async () => {
  for (const it of document.querySelectorAll(':is(summary, [contenteditable=""], [contenteditable=true]):not([role], body)'))
    it.setAttribute('role', it.isContentEditable ? 'textbox' : 'button');
  const stores = async () => localStorage.length + sessionStorage.length + (await indexedDB.databases()).length > 0;
  return {
    born: performance.timeOrigin,
    base: document.baseURI,
    elements: document.getElementsByTagName('*').length,
    edits: document.querySelector('[contenteditable]') !== null,
    stores: await stores().catch(() => false),
  };
})()`;

type Place = z.infer<typeof Facts> & { site: string };

/** A frame with no address of its own belongs to the one that made it. */
export function siteOf(frame: Frame | null): string {
  if (!frame) return '';
  const origin = URL.canParse(frame.url()) ? new URL(frame.url()).origin : '';
  return origin.startsWith('http') ? origin : siteOf(frame.parentFrame());
}

export function hiding(passwords: ReadonlySet<string>): (text: string) => string {
  const spellings = [...passwords]
    .flatMap((it) => [it, it.replace(/\s+/g, ' ').trim(), new URLSearchParams({ it }).toString().slice(3)])
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  return (text) =>
    spellings.reduce(
      (rest, it) => (it.length >= MIN_EMBEDDED ? rest.replaceAll(it, HIDDEN) : rest === it ? HIDDEN : rest),
      text,
    );
}

async function placeOf(frame: Frame): Promise<Place> {
  return { ...Facts.parse(await frame.evaluate(FACTS)), site: siteOf(frame) };
}

/** Playwright waits for a frame that has loaded nothing, such as a lazy one, unless a script has touched it. */
async function touch(frame: Frame): Promise<void> {
  const element = await frame.frameElement();
  await element.evaluate((node: { contentWindow: { document: unknown } }) => void node.contentWindow.document);
  await element.dispose();
}

async function read(
  page: Page,
  previous: Snapshot | undefined,
  passwords: Set<string>,
  nextRef: () => number,
): Promise<Snapshot> {
  const url = page.url();
  const main = await placeOf(page.mainFrame());
  if (main.elements > MAX_ELEMENTS)
    throw new QuiverError(`The page has over ${count(MAX_ELEMENTS)} elements, too many to show. Use web_fetch.`);
  await Promise.allSettled(
    page.frames().flatMap((frame) => (frame.url() === '' && frame.parentFrame() ? touch(frame) : [])),
  );
  const failed = url.startsWith('chrome-error:');
  const tree = Tree.parse(
    failed ? ['The page could not be loaded.'] : await page.ariaSnapshotJSON({ mode: 'ai', timeout: READ_MS / 2 }),
  );

  const places = new Map<Element, Place>();
  let focus = main.site;
  async function visit(nodes: Tree, place: Place, focused: boolean): Promise<void> {
    for (const node of nodes) {
      if (typeof node === 'string') continue;
      places.set(node, place);
      // The tree leaves out what an editor holds.
      if (place.edits && node.role === 'textbox' && node.ref && !node.text)
        node.text = await page
          .locator(`aria-ref=${node.ref}`)
          .innerText()
          .catch(() => undefined);
      if (node.role !== 'iframe') await visit(node.children ?? [], place, focused);
      else if (node.ref && node.children?.length) {
        const handle = await page.locator(`aria-ref=${node.ref}`).elementHandle();
        const frame = await handle.contentFrame();
        await handle.dispose();
        if (!frame) throw new Error('A frame was detached.');
        if (focused && node.active) focus = siteOf(frame);
        await visit(node.children, await enter(frame), focused && node.active === true);
      }
    }
  }
  async function enter(frame: Frame, known?: Place): Promise<Place> {
    const fields = frame.locator('input[type=password]');
    const values = await fields.evaluateAll((inputs: { value: string }[]) => inputs.map((input) => input.value));
    for (const value of z.array(z.string()).parse(values)) passwords.add(value);
    return known ?? placeOf(frame);
  }
  await visit(tree, await enter(page.mainFrame(), main), true);

  const hide = hiding(passwords);
  const numbers = new Map([...(previous?.targets ?? [])].map(([number, { identity }]) => [identity, number]));
  const targets = new Map<number, Target>();
  function refOf(element: Element, row: string): number | undefined {
    const { ref, role, name = '', url: href } = element;
    const place = places.get(element);
    if (!ref || !place) return undefined;
    const link = href !== undefined && URL.canParse(href, place.base) ? new URL(href, place.base).href : undefined;
    // A list that is drawn again often gives one row's button to the next.
    const identity = JSON.stringify([place.site, place.born, ref, link, role === 'textbox' ? '' : row]);
    const number = numbers.get(identity) ?? nextRef();
    const label = `${role} "${oneLine(hide(name || (role === 'generic' && element.text) || ''), 80)}"`;
    const isWebLink =
      link !== undefined && /^https?:/.test(link) && link.length <= MAX_LINK_CHARS && hide(link) === link;
    targets.set(number, {
      identity,
      element: page.locator(`aria-ref=${ref}`),
      label,
      site: place.site,
      link: isWebLink ? link : undefined,
    });
    return number;
  }
  const lines = outline(tree, { refOf, hide });

  const all = [...new Set([main, ...places.values()])];
  const hosts = all.flatMap(({ site }) => (site ? `.${new URL(site).hostname}` : []));
  const cookies = await page.context().cookies();
  const hasCookie = cookies.some(({ domain }) => hosts.some((host) => host.endsWith(domain.replace(/^\.?/, '.'))));
  return {
    page,
    url: failed ? '' : hide(url),
    title: failed ? '' : oneLine(hide(await page.title()), 150),
    document: `${main.site} ${main.born}`,
    lines,
    targets,
    focus,
    signedIn: hasCookie || all.some(({ stores }) => stores),
  };
}

/** An element that `previous` also had keeps its ref. Adds to `passwords` what password fields hold. */
export const takeSnapshot: typeof read = (...args) => orAbort(read(...args), AbortSignal.timeout(READ_MS));
