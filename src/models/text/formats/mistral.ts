import { bareName, cutOffCall, type Format, readName } from '../format.ts';
import { readJsonArguments, readJsonCalls } from './json.ts';

const MARKER = '[TOOL_CALLS]';
/** A call has no closer of its own. */
const ENDS = [MARKER, '</s>'];

/** A JSON list of calls, or `NAME[ARGS]{…}` with or without a `[CALL_ID]` between them. */
export const mistral: Format = {
  openers: [MARKER],
  closers: ['</s>'],
  *read(input) {
    const name = bareName(yield* readName(input));
    if (!name && (yield* input.sees(['[', '{']))) return yield* readJsonCalls(input, ENDS);
    if (yield* input.token('[CALL_ID]')) yield* readName(input);
    if ((yield* input.token('[ARGS]')) || (yield* input.sees(['{', '[']))) {
      return [yield* readJsonArguments(input, name, ENDS)];
    }
    return (yield* input.atEnd()) ? [cutOffCall(name)] : undefined;
  },
};
