import * as z from 'zod';
import { QuiverError } from '../../../core/errors.ts';

const Action = z.enum([
  'open',
  'snapshot',
  'click',
  'fill',
  'press',
  'select',
  'scroll',
  'back',
  'wait',
  'screenshot',
  'close',
]);
type Action = z.infer<typeof Action>;

const Text = z.string().max(20_000);

export const Input = z.object({
  action: z.enum([...Action.options, 'batch']),
  url: Text.optional(),
  target: Text.optional().describe('A ref from the latest snapshot: @e12'),
  value: Text.optional().describe('Text to fill, wait for or find in a snapshot; option; key; up or down'),
  offset: z.int().min(0).optional(),
  commands: z.array(z.array(Text).max(3)).max(20).optional().describe('For batch: [["fill","@e1","x"],["click","@e2"]]'),
  text: Text.optional().meta({ unlisted: true }),
  key: Text.optional().meta({ unlisted: true }),
  direction: Text.optional().meta({ unlisted: true }),
});
export type Input = z.infer<typeof Input>;

export interface Step {
  action: Action;
  /** The number of a ref. */
  ref?: number;
  /** For `open`, the whole URL. */
  value?: string;
  offset?: number;
}

const REF = /^@?e(\d{1,9})$/;
const NEEDS_REF: Action[] = ['click', 'fill', 'select'];
const MAY_HAVE_REF: Action[] = ['press', 'scroll'];
const NEEDS_VALUE: Partial<Record<Action, string>> = {
  fill: 'the text to type',
  select: 'the option to choose',
  press: 'a key, such as Enter',
};

function addressOf(given: string): string {
  if (!given) throw new QuiverError('open needs a url.');
  const whole = /^[a-z][a-z\d+.-]*:(?!\d)/i.test(given) ? given : `https://${given}`;
  if (/^https?:/i.test(whole) && URL.canParse(whole)) return new URL(whole).href;
  throw new QuiverError(`${given.slice(0, 200)} is not an http or https address.`);
}

function stepOf(action: Action, target: string | undefined, value: string | undefined, offset?: number): Step {
  if (action === 'open') return { action, value: addressOf((target ?? value ?? '').trim()) };
  const ref = REF.exec(target?.trim() ?? '')?.[1];
  if (!ref && (NEEDS_REF.includes(action) || (MAY_HAVE_REF.includes(action) && target && value))) {
    throw new QuiverError(`${action} needs a target that is a ref from the latest snapshot, such as @e12.`);
  }
  const step = { action, offset, ref: ref ? Number(ref) : undefined, value: ref ? value : (value ?? target) };
  if (step.value === undefined && NEEDS_VALUE[action])
    throw new QuiverError(`${action} needs a value: ${NEEDS_VALUE[action]}.`);
  return action === 'fill' || action === 'select' ? step : { ...step, value: step.value || undefined };
}

/** Throws for any command that is malformed, so that no part of such a batch runs. */
export function stepsOf({ action, url, target, offset, commands = [], ...rest }: Input): Step[] {
  const value = rest.value ?? rest.text ?? rest.key ?? rest.direction;
  if (action === 'open') return [stepOf(action, url || target, value)];
  if (action !== 'batch') {
    if (url) throw new QuiverError(`${action} takes no url. Use open first.`);
    return [stepOf(action, target || undefined, value, offset)];
  }
  if (commands.length === 0) throw new QuiverError('batch needs commands, such as [["open","URL"],["snapshot"]].');
  return commands.map(([name = '', first, second]) => {
    const known = Action.safeParse(name.toLowerCase()).data;
    if (known) return stepOf(known, first, second);
    throw new QuiverError(`A command starts with one of ${Action.options.join(', ')}, not "${name.slice(0, 40)}".`);
  });
}
