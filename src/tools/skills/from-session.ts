import type { LoggedEvent } from '../../core/event.ts';
import type { Call } from '../../core/model.ts';
import { folded, joined, oneLine } from '../../core/text.ts';
import { ownFields, type Wording } from './edit.ts';
import { shortened, slugOf } from './names.ts';

/** Less than this is a title, and no procedure. */
const ENOUGH_CHARS = 60;
const MAX_REQUESTS = 10;
const MAX_CALLS = 15;
const MAX_REQUEST_CHARS = 1000;
/** A longer argument is content, which the model may have copied from a result. */
const MAX_ARGUMENT_CHARS = 200;
/** They run the conversation, and are no part of the work. */
const NO_STEPS = new Set(['manage_skills', 'skill_list', 'skill_load', 'find_tools', 'artifact_read', 'plan']);

interface Step {
  request: string;
  calls: string[];
  isAboutSkills?: boolean;
}

function written({ name, arguments: given }: Call): string {
  const entries = Object.entries(given).map(([key, value]) => [
    key,
    JSON.stringify(value).length > MAX_ARGUMENT_CHARS ? '…' : value,
  ]);
  return `\`${name}\` ${JSON.stringify(Object.fromEntries(entries))}`;
}

/** The user's requests and the calls that worked. No result is read, since a stranger may have written it. */
function stepsOf(events: readonly LoggedEvent[]): Step[] {
  const steps: Step[] = [];
  const calls = new Map<string, Call>();
  for (const event of events) {
    const step = steps.at(-1);
    if (event.type === 'input' || event.type === 'steer') steps.push({ request: event.text, calls: [] });
    if (event.type === 'call_started') calls.set(event.call.id, event.call);
    if (event.type !== 'call_finished' || !step) continue;
    const call = calls.get(event.callId);
    if (event.name === 'manage_skills') step.isAboutSkills = true;
    if (call && event.outcome === 'ok' && !NO_STEPS.has(call.name)) step.calls.push(written(call));
  }
  // The latest request is the one to save the skill, unless it also had work done.
  return steps
    .filter((step) => step.calls.length > 0 || !(step.isAboutSkills || step === steps.at(-1)))
    .slice(-MAX_REQUESTS);
}

function procedureOf(steps: Step[]): string {
  const lines = steps.flatMap(({ request, calls }, index) => [
    `${index + 1}. ${oneLine(request, MAX_REQUEST_CHARS)}`,
    ...[...new Set(calls)].slice(0, MAX_CALLS).map((call) => `   - ${call}`),
  ]);
  return `These steps worked before. Follow them, and change names and values to fit the request.\n\n${lines.join('\n')}\n`;
}

/** What a model gave for a new skill, with what it left out filled in from the session. */
export async function filledIn(given: Wording, events: readonly LoggedEvent[]): Promise<Wording> {
  const { content = '' } = given;
  const own = await ownFields(content);
  const steps = stepsOf(events);
  const latest = events.findLast((event) => event.type === 'input')?.text ?? '';
  const name = given.name ?? own?.name;
  const gist = slugOf(content);
  const isDictated = gist !== '' && gist !== slugOf(name ?? '') && folded(slugOf(latest)).includes(folded(gist));
  const isThin = !own && content.trim().length < ENOUGH_CHARS && !isDictated && steps.length > 0;
  const purpose = isThin ? (steps.find(({ calls }) => calls.length > 0) ?? steps[0])?.request : content;
  const description = given.description ?? own?.description ?? oneLine(purpose || (name ?? ''), 200);
  return {
    name: name ?? shortened(slugOf(description).split('-').slice(0, 4).join('-')),
    description,
    content: isThin ? joined(content, procedureOf(steps)) : content,
  };
}
