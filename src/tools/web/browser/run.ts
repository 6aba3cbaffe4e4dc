/** Runs the steps of a call, up to the first that fails. */
import { stripVTControlCharacters } from 'node:util';
import { messageOf, QuiverError } from '../../../core/errors.ts';
import { orAbort } from '../../../core/or-abort.ts';
import { oneLine } from '../../../core/text.ts';
import type { ToolContext, ToolResult } from '../../../core/tool.ts';
import { nameOf, placeOf } from '../../../host/outbound/address.ts';
import { act } from './act.ts';
import { BROWSER, type Browser } from './browser.ts';
import { type Declared, declaredFor } from './effects.ts';
import { lastRefOf } from './history.ts';
import type { Input } from './input.ts';
import type { Failure } from './proxy.ts';
import { report, type Visit } from './report.ts';
import { type Step, stepsOf } from './steps.ts';
import type { Tab } from './tab.ts';

const STEP_MS = 60_000;

const NO_PAGE =
  'No page is open, so any earlier ref is stale. The browser closes when idle and keeps its logins. Use open with a url.';

const isTimeout = (error: unknown): boolean => error instanceof DOMException && error.name === 'TimeoutError';

function explain(error: unknown, { action, value = '' }: Step, failures?: Map<string, Failure>): string {
  if (error instanceof QuiverError) return error.message;
  const message = stripVTControlCharacters(messageOf(error));
  if (message.includes('Download is starting'))
    return 'That address is a file, not a page. Use web_fetch or pdf_extract.';
  if (message.includes('net::ERR_CERT_')) return "The site's certificate is not trusted, so it was not opened.";
  if (message.includes('ERR_INVALID_AUTH')) return 'The site wants an HTTP login, which the browser cannot give.';
  if (action === 'open') {
    const why = failures?.get(nameOf(placeOf(new URL(value))))?.why ?? /net::\w+/.exec(message)?.[0];
    return `Could not open ${oneLine(value, 200)}: ${why ?? 'it did not load within 30 s'}`;
  }
  if (message.includes('intercepts pointer events')) return 'Something covers that element. Close it first.';
  if (message.includes('is not enabled')) return 'That element is disabled.';
  if (message.includes('Element is not an <input>')) return 'That element is no text field. Use click or select.';
  if (message.includes('Unknown key'))
    return 'press takes one key, such as Enter, Tab or Control+A. Use fill for text.';
  if (/Timeout \d+ms/.test(message)) return `The page did not take the ${action} in time. Check how it stands below.`;
  return oneLine(message.split('\n')[0]?.replace(/^\w+\.\w+: (Error: )?/, '') ?? '', 300);
}

async function take(step: Step, tab: Tab, visit: Visit, allowed: Declared): Promise<void> {
  if (step.action === 'screenshot') {
    const bytes = await tab.page.screenshot({ type: 'png', timeout: 15_000 });
    visit.pictures.push({ name: 'screenshot.png', type: 'image/png', bytes });
  } else if (step.action !== 'snapshot') await act(tab, step, allowed);
  if (!tab.isOpen) return;
  const snapshot = await tab.look();
  visit.signedIn ||= snapshot.signedIn;
  if (step.action === 'snapshot') visit.views.push({ snapshot, step });
}

async function visitWith(browser: Browser, input: Input, context: ToolContext, stop: AbortSignal): Promise<Visit> {
  const { session, outside } = context;
  const steps = stepsOf(input);
  const allowed = declaredFor(input);
  const visit: Visit = { signedIn: false, pictures: [], views: [] };
  browser.profile?.proxy.failures.clear();
  for (const [index, step] of steps.entries()) {
    stop.throwIfAborted();
    if (step.action === 'close') {
      await browser.closeTab(session.id);
      continue;
    }
    const late = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    let tab = browser.tabOf(session.id);
    try {
      if (!tab && step.action !== 'open') throw new QuiverError(NO_PAGE);
      tab ??= await browser.openTab(context, visit.tab?.lastRef ?? lastRefOf(session));
      visit.tab = tab;
      browser.profile?.proxy.allow(outside.allowHosts);
      if (step.action === 'open' && step.value) {
        const host = nameOf(placeOf(new URL(step.value)));
        tab.approvedUrl =
          outside.allowHosts.includes(host) && !allowed.standingHosts.includes(host) ? step.value : undefined;
      }
      timer = setTimeout(() => late.abort(), STEP_MS);
      await orAbort(take(step, tab, visit, allowed), AbortSignal.any([stop, late.signal]));
    } catch (error) {
      let hangs = late.signal.aborted || isTimeout(error);
      if (tab?.isOpen && !hangs && !stop.aborted) {
        tab.latest = await orAbort(tab.look(), stop).catch((next: unknown) => {
          hangs = isTimeout(next);
          return undefined;
        });
      }
      // Closing is what ends a step that is still going.
      if (hangs || stop.aborted) await browser.closeTab(session.id);
      stop.throwIfAborted();
      const why = hangs
        ? 'The page stopped answering and was closed.'
        : explain(error, step, browser.profile?.proxy.failures);
      visit.problem =
        steps.length > 1 ? `Stopped at command ${index + 1} of ${steps.length} (${step.action}). ${why}` : why;
      break;
    } finally {
      clearTimeout(timer);
    }
  }
  return visit;
}

export function browse(input: Input, context: ToolContext): Promise<ToolResult> {
  const browser = context.outside.keep(BROWSER);
  const result = browser.inTurn(context.session.id, async (closing) => {
    try {
      const visit = await visitWith(browser, input, context, AbortSignal.any([context.signal, closing]));
      const tab = browser.tabOf(context.session.id);
      return report(visit, tab, stepsOf(input).at(-1), [...(browser.profile?.proxy.failures.values() ?? [])], context);
    } finally {
      browser.profile?.proxy.allow(declaredFor(input).standingHosts);
    }
  });
  return orAbort(result, context.signal);
}
