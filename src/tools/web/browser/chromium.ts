/** Finds the system's Chromium and starts it so that nothing leaves it but through the proxy. */
import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { BrowserContext } from 'playwright-core';
import { Fixable, messageOf, QuiverError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { existing, findProgram } from '../../../host/programs.ts';
import { GREETING_URL, type GuardProxy } from './proxy.ts';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'];
const MAC_APPS = ['Chromium', 'Google Chrome', 'Microsoft Edge'];
const VARIABLES = /^(PATH|HOME|USER|TMPDIR|TZ|LANG|LANGUAGE|LC_.*|XDG_.*|FONTCONFIG_.*|LD_LIBRARY_PATH)$/;

/** Chromium heeds only the last such list, so this one repeats what matters of Playwright's. */
const FEATURES_OFF = [
  'AimEnabled',
  'AutofillServerCommunication',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'LensOverlay',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'PreconnectToSearch',
  'Translate',
  'WebRtcHideLocalIpsWithMdns',
];

const FLAGS = [
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  // What no switch turns off is sent where the proxy answers by itself.
  `--gaia-url=${GREETING_URL}`,
  `--component-updater=url-source=${GREETING_URL}`,
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--disable-sync',
  '--disable-gpu',
  '--disk-cache-size=50000000',
  `--disable-features=${FEATURES_OFF.join(',')}`,
];

const PREFERENCES = {
  alternate_error_pages: { enabled: false },
  autofill: { profile_enabled: false, credit_card_enabled: false },
  browser: { enable_spellchecking: false },
  credentials_enable_service: false,
  net: { network_prediction_options: 2 },
  profile: { password_manager_leak_detection: false },
  safebrowsing: { enabled: false },
  search: { suggest_enabled: false },
  signin: { allowed: false, allowed_on_next_startup: false },
  spellcheck: { dictionaries: [], dictionary: '' },
  translate: { enabled: false },
  webrtc: { ip_handling_policy: 'disable_non_proxied_udp' },
};

export function findChromium(configured: string | undefined, workspace: string): string {
  if (configured) {
    const path = configured.includes('/') ? existing(configured) && configured : findProgram(configured, workspace);
    if (path) return path;
    throw new Fixable(`There is no browser at ${configured}`, 'Correct browser_path in the configuration.');
  }
  const apps = ['/Applications', join(homedir(), 'Applications')].flatMap((folder) =>
    MAC_APPS.map((name) => join(folder, `${name}.app/Contents/MacOS`, name)),
  );
  const found = PROGRAMS.map((name) => findProgram(name, workspace)).find(Boolean) ?? apps.find(existing);
  if (found) return found;
  throw new Fixable(
    'No browser is installed where Quiver runs',
    'Install Chromium (`apt-get install chromium`, or on macOS `brew install --cask google-chrome`), or set browser_path. Until then, use web_fetch.',
  );
}

/** Chromium remembers the login from then on. Playwright's own way would also give it to any site that asks for one. */
async function signIn(context: BrowserContext, proxy: GuardProxy): Promise<void> {
  const page = context.pages()[0] ?? (await context.newPage());
  const debug = await context.newCDPSession(page);
  debug.on('Fetch.requestPaused', ({ requestId }) => {
    debug.send('Fetch.continueRequest', { requestId }).catch(() => undefined);
  });
  debug.on('Fetch.authRequired', ({ requestId }) => {
    const authChallengeResponse = { response: 'ProvideCredentials' as const, ...proxy.login };
    debug.send('Fetch.continueWithAuth', { requestId, authChallengeResponse }).catch(() => undefined);
  });
  await debug.send('Fetch.enable', { handleAuthRequests: true });
  await page.goto(GREETING_URL);
  await debug.detach();
}

/** Chromium is driven through a pipe, and ends by itself when this process does. */
export async function launch(program: string, profile: string, proxy: GuardProxy): Promise<BrowserContext> {
  await mkdir(join(profile, 'Default'), { recursive: true, mode: 0o700 });
  await writeFile(join(profile, 'Default', 'Preferences'), JSON.stringify(PREFERENCES));
  const { chromium } = await import('playwright-core');
  let context: BrowserContext | undefined;
  try {
    context = await chromium.launchPersistentContext(profile, {
      executablePath: program,
      args: [`--proxy-server=http://127.0.0.1:${proxy.port}`, ...FLAGS],
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => VARIABLES.test(name))),
      chromiumSandbox: process.getuid?.() !== 0,
      acceptDownloads: false,
      viewport: { width: 1280, height: 800 },
      reducedMotion: 'reduce',
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
      timeout: 60_000,
    });
    await signIn(context, proxy);
    return context;
  } catch (error) {
    await context?.close();
    const why = /sandboxing failed|No usable sandbox/i.test(messageOf(error))
      ? 'its sandbox does not work here. Install chromium-sandbox, or allow user namespaces.'
      : oneLine(messageOf(error), 300);
    throw new QuiverError(`The browser ${program} did not start: ${why}`);
  }
}
