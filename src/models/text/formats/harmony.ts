import { bareName, cutOffCall, type Permitted } from '../format.ts';
import type { Input, Parse } from '../input.ts';
import type { Markup } from '../markup.ts';
import { readJsonArguments } from './json.ts';

const MESSAGE = '<|message|>';
const STARTS = ['<|start|>', '<|channel|>'];
const HEADER_PARTS = ['<|channel|>', '<|constrain|>'];
const STRIPPED_STARTS = ['assistantfinal', 'assistantcommentary', 'assistantanalysis'];
const STRIPPED_CALLS = ['to=functions.', 'commentary to=', 'analysis to='];

export const HARMONY_ENDS = ['<|end|>', '<|call|>', '<|return|>'];
export const HARMONY_OPENERS = [...STARTS, ...STRIPPED_STARTS, ...STRIPPED_CALLS];

/** Without its tokens, the header's next words are glued to the name. */
function recipientName(written: string, permitted: Permitted): string {
  const name = bareName(written);
  return permitted(name) ? name : name.replace(/(commentary|analysis)?(json|code)?$/, '');
}

function* readCall(input: Input, recipient: string, permitted: Permitted): Parse<Markup> {
  const name = recipientName(recipient, permitted);
  const call = (yield* input.atEnd()) ? cutOffCall(name) : yield* readJsonArguments(input, name, HARMONY_ENDS);
  return { kind: 'calls', calls: [call] };
}

/** A header whose tokens the server has removed. Only a whole call, or a channel glued to the role, tells it from prose. */
function* readStripped(input: Input, permitted: Permitted | undefined, opener: string): Parse<Markup | undefined> {
  if (opener === 'assistantfinal') return { kind: 'noise' };
  if (STRIPPED_STARTS.includes(opener) && !(yield* input.take([' to=']))) {
    return opener === 'assistantanalysis'
      ? { kind: 'reasoning', closers: [], next: STRIPPED_STARTS }
      : { kind: 'noise' };
  }
  const recipient = yield* input.span(/[\w.-]*/y);
  while (yield* input.token('commentary', 'json', 'code', ...HEADER_PARTS, MESSAGE));
  return permitted && (yield* input.sees(['{'])) ? yield* readCall(input, recipient, permitted) : undefined;
}

/** Reads the header of a gpt-oss message from after `opener`, and the message too if it is a call. */
export function* readHarmony(
  input: Input,
  permitted: Permitted | undefined,
  opener: string,
): Parse<Markup | undefined> {
  if (!STARTS.includes(opener)) return yield* readStripped(input, permitted, opener);
  let header = '';
  do header += `${yield* input.span(/[\w .=-]*/y)} `;
  while (yield* input.take(HEADER_PARTS));
  const hasMessage = yield* input.take([MESSAGE]);
  const isCut = !hasMessage && ((yield* input.atEnd()) || input.endsInside([MESSAGE, ...HEADER_PARTS]));
  if (isCut) yield* input.rest();
  const recipient = /\bto=(\S+)/.exec(header)?.[1];
  if (!hasMessage && !isCut && !(recipient && (yield* input.sees(['{'])))) return undefined;
  if (recipient === 'assistant') return { kind: 'result' };
  if (recipient) return permitted && (yield* readCall(input, recipient, permitted));
  return /\banalysis\b/.test(header) ? { kind: 'reasoning', closers: HARMONY_ENDS, next: STARTS } : { kind: 'noise' };
}

/** Reads the reasoning that opens a reply whose tokens were removed: `analysisThe user…`, up to the next header. */
export function* readStrippedAnalysis(input: Input): Parse<string | undefined> {
  if (!(yield* input.take(['analysis'])) || !/\p{Lu}/u.test(yield* input.peek())) return undefined;
  const text = yield* input.until(STRIPPED_STARTS);
  return (yield* input.atEnd()) ? undefined : text;
}
