/** Does one step in a tab. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import { QuiverError } from '../../../core/errors.ts';
import { folded, oneLine } from '../../../core/text.ts';
import type { Declared } from './effects.ts';
import { siteOf, type Target } from './snapshot.ts';
import type { Step } from './steps.ts';
import type { Tab } from './tab.ts';

const MAX_WAIT_MS = 15_000;
const SCROLLS: Record<string, number> = { down: 700, up: -700, bottom: 1e7, top: -1e7 };

function requireDeclared(site: string, { sites }: Declared): void {
  if (!site) throw new QuiverError('This window shows no web site. Use open first.');
  if (!sites.has(site))
    throw new QuiverError(`That would go to ${site}, which this call was not made for. Send it as a call of its own.`);
}

/** The page is read again, since it may have changed by itself. */
async function targetOf(tab: Tab, ref: number): Promise<Target> {
  const target = (await tab.look()).targets.get(ref);
  if (target) return target;
  tab.shown = undefined;
  const why = ref > tab.lastRef ? 'is not a ref of this page' : 'is stale: the page has changed';
  throw new QuiverError(`@e${ref} ${why}. Nothing was done to it. Use a ref from the snapshot below.`);
}

async function open(tab: Tab, url: string): Promise<void> {
  await tab.closePopUps();
  tab.shown = undefined;
  await tab.page.goto(url, { waitUntil: 'domcontentloaded' });
}

async function back(tab: Tab): Promise<void> {
  const { page } = tab;
  const debug = await page.context().newCDPSession(page);
  const { currentIndex, entries } = await debug.send('Page.getNavigationHistory');
  await debug.detach();
  if (entries[currentIndex - 1]?.url.startsWith('http')) await page.goBack({ waitUntil: 'domcontentloaded' });
  else if (tab.inPopUp) await page.close();
  else throw new QuiverError('There is no earlier page.');
}

async function wait(tab: Tab, value = '2'): Promise<void> {
  if (/^\d+(\.\d+)?$/.test(value)) {
    // Models give seconds or milliseconds.
    return sleep(Math.min(Number(value) * (Number(value) < 100 ? 1000 : 1), MAX_WAIT_MS));
  }
  const end = performance.now() + MAX_WAIT_MS;
  while (!folded((await tab.look()).lines.join(' ')).includes(folded(value))) {
    if (performance.now() > end)
      throw new QuiverError(`"${oneLine(value, 80)}" did not appear within ${MAX_WAIT_MS / 1000} s.`);
    await sleep(250);
  }
}

async function scroll(tab: Tab, direction = 'down'): Promise<void> {
  const distance = new Map(Object.entries(SCROLLS)).get(direction.toLowerCase());
  if (!distance) throw new QuiverError(`scroll takes a ref, or one of ${Object.keys(SCROLLS).join(', ')}.`);
  await tab.page.mouse.move(640, 400);
  await tab.page.mouse.wheel(0, distance);
}

async function select(list: Locator, value: string): Promise<void> {
  const options = await list.evaluate((node: { options?: Iterable<{ label: string; value: string }> }) =>
    [...(node.options ?? [])].map(({ label, value }) => ({ label, value })),
  );
  if (options.length === 0) throw new QuiverError('That is no plain list of options. Click it, then click the option.');
  const index = [
    options.findIndex(({ label }) => label === value),
    options.findIndex(({ label }) => folded(label) === folded(value)),
    options.findIndex((option) => option.value === value),
  ].find((at) => at >= 0);
  if (index === undefined)
    throw new QuiverError(`It has no such option. It has: ${oneLine(options.map((it) => it.label).join(' | '), 600)}`);
  await list.selectOption({ index });
}

async function onElement(tab: Tab, { action, value }: Step, target: Target, declared: Declared): Promise<void> {
  const { element } = target;
  if (action === 'scroll') return element.scrollIntoViewIfNeeded();
  const followsLink = action === 'click' && value === undefined && declared.links.has(target.link ?? '');
  if (!followsLink) requireDeclared(target.site, declared);
  if (action === 'fill') {
    if ((await element.getAttribute('type'))?.toLowerCase() === 'password') tab.passwords.add(value ?? '');
    return element.fill(value ?? '');
  }
  if (action === 'select') return select(element, value ?? '');
  if (action === 'press') return element.press(value ?? '');
  if (value !== undefined) {
    // A dialog does not say which frame it is from, so a text is given only where all of them may have it.
    const mayHaveText = (): boolean =>
      element
        .page()
        .frames()
        .every((frame) => declared.sites.has(siteOf(frame)));
    const accepts = /^(accept|yes|ok|true)$/i.test(value) ? '' : undefined;
    tab.answer = (dialog) => (dialog.type() !== 'prompt' ? accepts : mayHaveText() ? value : undefined);
  }
  await element.click({ noWaitAfter: true });
}

async function begin(tab: Tab, step: Step, declared: Declared): Promise<void> {
  const { action, ref, value } = step;
  if (action === 'open') return open(tab, value ?? '');
  if (action === 'back') return back(tab);
  if (action === 'wait') return wait(tab, value);
  if (ref !== undefined) return onElement(tab, step, await targetOf(tab, ref), declared);
  if (action === 'scroll') return scroll(tab, value);
  const { focus, page } = await tab.look();
  requireDeclared(focus, declared);
  await page.keyboard.press(value ?? '');
}

export async function act(tab: Tab, step: Step, declared: Declared): Promise<void> {
  try {
    await tab.settling(() => begin(tab, step, declared));
  } finally {
    tab.answer = undefined;
  }
}
