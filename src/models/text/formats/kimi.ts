import { bareName, type Format, readName, section } from '../format.ts';
import { readJsonArguments } from './json.ts';

const END = '<|tool_call_end|>';

/** An id of the form `functions.NAME:INDEX`, then JSON. */
const call: Format = {
  openers: ['<|tool_call_begin|>'],
  closers: [END],
  *read(input) {
    const name = bareName(yield* readName(input));
    yield* input.token('<|tool_call_argument_begin|>');
    return [yield* readJsonArguments(input, name, [END])];
  },
};

export const kimi: Format[] = [
  call,
  section(
    ['<|tool_calls_section_begin|>', '<|tool_call_section_begin|>'],
    ['<|tool_calls_section_end|>', '<|tool_call_section_end|>'],
  ),
];
