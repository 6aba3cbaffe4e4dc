import { expect } from 'vitest';
import { expectAccessible } from './browser.ts';

/** The screen as it now is has no serious axe finding in either theme, and nothing in it scrolls sideways. */
export async function expectSound(page) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }
  const tooWide = await page.evaluate(() =>
    [...document.querySelectorAll('html, main > div, dialog')]
      .filter((box) => box.scrollWidth > box.clientWidth)
      .map((box) => box.outerHTML.slice(0, 120)),
  );
  expect(tooWide).toEqual([]);
}
