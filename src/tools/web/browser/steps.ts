import { QuiverError } from '../../../core/errors.ts';
import { webAddress } from '../fetch/download.ts';
import { Action, type Input } from './input.ts';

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

function stepOf(action: Action, target: string | undefined, value: string | undefined, offset?: number): Step {
  if (action === 'open') {
    const url = target || value;
    if (!url) throw new QuiverError('open needs a url.');
    return { action, value: webAddress(url) };
  }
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
