import type { Outside } from '../../../core/outside.ts';
import { findChromium } from '../../web/browser/chromium.ts';

const PLAYWRIGHT = '@playwright/mcp@0.0.88';

/** The entry of the Playwright browser server, on the browser that is installed, so that it downloads none. */
export function playwrightEntry({ facilities }: Outside, workspace: string): { command: string; args: string[] } {
  const browser = ['--executable-path', findChromium(facilities.browser, workspace)];
  // Chromium does not start as root with its sandbox on.
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  return { command: 'npx', args: ['-y', PLAYWRIGHT, '--headless', '--isolated', ...browser, ...sandbox] };
}
