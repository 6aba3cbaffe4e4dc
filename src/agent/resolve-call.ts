import { shortId } from '../core/ids.ts';
import type { Call, RawCall } from '../core/model.ts';
import { nearest, oneLine } from '../core/text.ts';
import type { Tool } from '../core/tool.ts';
import { argumentsOf, specOf } from '../core/tool-spec.ts';
import type { Toolbox } from '../selection/toolbox.ts';
import { coerceArguments, decodeArguments, signatureOf } from './arguments.ts';

/** Nine letters and digits is the one form of id that every chat template accepts. */
const CALL_ID_LENGTH = 9;
const MAX_PROBLEMS = 3;

/** A call that is ready to be decided on, or the reason why it cannot run. */
export type ResolvedCall =
  { call: Call; tool: Tool; input: unknown } | { call: Call; outcome: 'failed' | 'refused'; problem: string };

/**
 * The first half of the call path: resolves the name, checks that the tool is permitted, and coerces and validates
 * the arguments. `call` is always fit to be replayed to a model, whatever was written.
 */
export function resolveCall(raw: RawCall, toolbox: Toolbox, cutOff = false): ResolvedCall {
  const tool = toolbox.lookUp(raw.name);
  const given = cutOff ? undefined : decodeArguments(raw.arguments);
  const name = tool?.name ?? (raw.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed');
  const call: Call = { id: shortId(CALL_ID_LENGTH), name, arguments: given ?? {} };
  const fail = (problem: string): ResolvedCall => ({ call, outcome: 'failed', problem });

  if (cutOff) return fail('The call was cut off before its end, so it did not run. Send less at a time.');
  if (!raw.name) return fail('The call could not be read, so it did not run. Write it again, with the name of a tool.');
  if (!tool) {
    const guess = nearest(
      name,
      toolbox.permitted.map((other) => other.name),
    );
    const advice = guess ? `The nearest is ${guess}.` : 'No tools are permitted here.';
    return fail(`There is no tool called "${oneLine(raw.name, 64)}". ${advice}`);
  }
  const refusal = toolbox.refusal(tool);
  if (refusal) return { call, outcome: 'refused', problem: `${name} is not permitted: ${refusal}.` };

  const parameters = argumentsOf(tool);
  const usage = `${name} takes ${signatureOf(tool.foreign ? specOf(tool).parameters : parameters)}.`;
  if (!given) return fail(`The arguments are not a valid JSON object, or were cut off, so nothing ran. ${usage}`);
  const { coerced, unknown } = coerceArguments(given, parameters, tool.foreign !== undefined);
  const wrong = (problems: string[]): ResolvedCall =>
    fail(`Wrong arguments (${problems.slice(0, MAX_PROBLEMS).join('; ')}). ${usage}`);
  call.arguments = coerced;
  if (tool.foreign) {
    const problems = tool.foreign.problems(coerced);
    return problems.length > 0 ? wrong(problems) : { call, tool, input: coerced };
  }
  const validate = () =>
    tool.input.safeParse(coerced, { error: (issue) => (issue.input === undefined ? 'missing' : undefined) });
  let parsed = validate();
  // An empty value for an optional argument means "none", where the tool does not take it as it is.
  for (const key of parsed.error?.issues.map((issue) => String(issue.path[0])) ?? []) {
    if (parameters.required?.includes(key) || !['""', '[]'].includes(JSON.stringify(coerced[key]))) continue;
    delete coerced[key];
    parsed = validate();
  }
  const problems = [
    ...unknown.map((key) => `${oneLine(key, 64)}: no such argument`),
    ...(parsed.error?.issues ?? []).map((issue) => [issue.path.join('.'), issue.message].filter(Boolean).join(': ')),
  ];
  return problems.length > 0 ? wrong(problems) : { call, tool, input: parsed.data };
}
