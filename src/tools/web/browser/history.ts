/** What a session's log tells about its browsing, which outlasts the browser. */
import { unescape as decoded } from 'node:querystring';
import { eventsOf } from '../../../core/event.ts';
import type { SessionView } from '../../../core/tool.ts';
import { Input } from './input.ts';
import { type Step, stepsOf } from './steps.ts';

const TOOL = 'private_browser';
const MIN_ECHO = 3;

const lettersOf = (text: string): string =>
  decoded(text)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

export function lastRefOf({ events }: SessionView): number {
  return eventsOf(events, 'call_finished').reduce(
    (last, { name, data }) =>
      name === TOOL && typeof data?.lastRef === 'number' ? Math.max(last, data.lastRef) : last,
    0,
  );
}

function stepsTaken({ events }: SessionView): Step[] {
  return eventsOf(events, 'call_started').flatMap(({ call }) => {
    const input = call.name === TOOL ? Input.safeParse(call.arguments).data : undefined;
    return input ? stepsOf(input) : [];
  });
}

/** Whether a link on `site` may be made of the model's own words: it holds what was typed, or leads where that named. */
export function echoTest(session: SessionView): (link: string, site: string) => boolean {
  const steps = stepsTaken(session);
  const keys = steps.flatMap(({ action, value }) => (action === 'press' && value?.length === 1 ? value : []));
  const typed = steps
    .flatMap(({ action, value }) => (value && (action === 'fill' || action === 'click') ? lettersOf(value) : []))
    .concat(lettersOf(keys.join('')))
    .filter((text) => text.length >= MIN_ECHO);
  const opened = steps.flatMap(({ action, value }) =>
    action === 'open' && value ? lettersOf(value.slice(new URL(value).origin.length)) : [],
  );
  return (link, site) => {
    const { origin, hostname } = new URL(link);
    const [whole, host] = [lettersOf(link), lettersOf(hostname)];
    if (typed.some((text) => whole.includes(text))) return true;
    return origin !== site && [...typed, ...opened].some((text) => text.includes(host));
  };
}
