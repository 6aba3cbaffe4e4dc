/**
 * How calls and results are written. It is one form for every model: the Hermes form, which Qwen, SmolLM and Granite 4
 * were trained on and others follow when told. Templates cannot be left to write it, as many drop calls from history.
 */
import type { Call, ToolSpec } from '../../core/model.ts';

export const CALL_OPEN = '<tool_call>\n';
export const CALL_CLOSE = '</tool_call>';

/** The ways in which model families begin a call. Any of them is taken as the wish to make one. */
const OPENERS = [
  '<tool_call>',
  '<|tool_call|>',
  '<|tool_call>',
  '<|tool_call_start|>',
  '[TOOL_CALLS]',
  '<|python_tag|>',
];

/** A model that starts to make up a result wants one, and the way to get it is a call. */
const RESULT_OPEN = '<tool_response>';

type Guard = (text: string) => string;

/** JSON with a space after each comma and colon, as models saw it in training. */
export function spacedJson(value: unknown): string {
  return JSON.stringify(value).replace(/"(?:[^"\\]+|\\.)*"|[,:]/g, (match) => (match.length > 1 ? match : `${match} `));
}

/** Text that begins a call. Small models often leave out the tag, so the bare JSON for an offered tool counts too. */
export function callOpeners(tools: ToolSpec[]): string[] {
  if (tools.length === 0) return [];
  return [...OPENERS, RESULT_OPEN, ...tools.map(({ name }) => `{"name": ${JSON.stringify(name)}, "`)];
}

/** The other openers are, in an answer, more likely data or an example. */
export function countsAfterProse(opener: string): boolean {
  return OPENERS.includes(opener);
}

export function writeCall({ name, arguments: input }: Call, guard: Guard): string {
  return `${CALL_OPEN}${guard(spacedJson({ name, arguments: input }))}\n${CALL_CLOSE}`;
}

export function writeResult(text: string, guard: Guard): string {
  return `<tool_response>\n${guard(text)}\n</tool_response>`;
}

export function writeTool({ name, description, parameters }: ToolSpec, guard: Guard): string {
  const { $schema, ...schema } = parameters;
  return guard(spacedJson({ type: 'function', function: { name, description, parameters: schema } }));
}

/** For the system prompt of a model whose template does not teach this form itself. */
export function writeInstructions(tools: string[]): string {
  return [
    '# Tools',
    `You can call these functions:\n<tools>\n${tools.join('\n')}\n</tools>`,
    `To call one, write its name and arguments as JSON between tags, and then stop:\n${CALL_OPEN}{"name": <function-name>, "arguments": <json-object>}\n${CALL_CLOSE}`,
    'The result will come back in <tool_response> tags.',
  ].join('\n\n');
}
