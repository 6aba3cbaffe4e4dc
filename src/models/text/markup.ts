import type { RawCall } from '../../core/model.ts';
import { cutOffCall, type Format, type Permitted } from './format.ts';
import { deepseek } from './formats/deepseek.ts';
import { gemma } from './formats/gemma.ts';
import { HARMONY_ENDS, HARMONY_OPENERS, readHarmony } from './formats/harmony.ts';
import { invoke } from './formats/invoke.ts';
import { kimi } from './formats/kimi.ts';
import { mistral } from './formats/mistral.ts';
import { qwen } from './formats/qwen.ts';
import { tagged } from './formats/tagged.ts';
import type { Input, Parse } from './input.ts';

/** What a piece of a reply that is not prose means. */
export type Markup =
  | { kind: 'calls'; calls: RawCall[] }
  /** Reasoning starts. It runs through one of `closers`, or up to one of `next`. */
  | { kind: 'reasoning'; closers: readonly string[]; next?: readonly string[] }
  | { kind: 'reasoning-closer' }
  /** A tool's result starts, which the model can only have made up. */
  | { kind: 'result' }
  | { kind: 'noise' };

/** What a token means, or how to read on from it. */
type Rule = Markup | ((input: Input, permitted: Permitted | undefined, token: string) => Parse<Markup | undefined>);

/** The markup that counts at some point in a reply, by the token that starts it. */
export interface Grammar {
  tokens: readonly string[];
  rules: ReadonlyMap<string, Rule>;
}

const FORMATS: Format[] = [tagged, mistral, gemma, ...qwen, ...invoke, ...deepseek, ...kimi];
export const OPENERS = FORMATS.flatMap(({ openers }) => openers);
const CLOSERS = FORMATS.flatMap(({ closers }) => closers);

export const REASONING_TAGS = new Map([
  ...['think', 'thinking', 'thought', 'reasoning', 'seed:think', 'mm:think'].map(
    (tag) => [`<${tag}>`, `</${tag}>`] as const,
  ),
  ['[THINK]', '[/THINK]'],
  ['◁think▷', '◁/think▷'],
  ['<|channel>thought', '<channel|>'],
  ['<|START_THINKING|>', '<|END_THINKING|>'],
]);

const TURN_ENDS = [
  '<|im_end|>',
  '<|eot_id|>',
  '<|eot|>',
  '<|eom|>',
  '<end_of_turn>',
  '<turn|>',
  '<｜end▁of▁sentence｜>',
];

/** What Quiver puts around context and results. */
const WRAPPERS = ['untrusted', 'context', 'tool_response'];

const RESULTS = [
  '<untrusted',
  '<tool_response',
  '<tool_result',
  '<function_results>',
  '<result>',
  '[TOOL_RESULTS]',
  '<|tool_response>',
  '<|observation|>',
  '<start_function_response>',
  '<｜tool▁outputs▁begin｜>',
  '<｜tool▁output▁begin｜>',
  '```tool_output',
  '```tool_result',
];

const rulesFor = (tokens: Iterable<string>, rule: Rule): [string, Rule][] => [...tokens].map((token) => [token, rule]);

const noise: Rule = { kind: 'noise' };

function* readWrapper(input: Input): Parse<Markup | undefined> {
  yield* input.span(/[\d-]*/y);
  if (yield* input.take([' '])) yield* input.span(/[^<>\n]*/y);
  return (yield* input.take(['>'])) ? { kind: 'noise' } : undefined;
}

/** After words and a space, a closer that nothing opened is part of their sentence. */
function* readLoneCloser(input: Input, _: Permitted | undefined, closer: string): Parse<Markup | undefined> {
  input.rewind(input.offset - closer.length);
  if (/[\p{L}\p{N},:] $/u.test(input.behind(2))) return undefined;
  yield* input.take([closer]);
  return { kind: 'reasoning-closer' };
}

function callRules(format: Format): [string, Rule][] {
  return rulesFor(format.openers, function* (input, permitted, opener) {
    const calls = permitted && (yield* format.read(input, permitted, opener));
    return calls && { kind: 'calls', calls };
  });
}

/** A later rule for a token replaces an earlier one. */
function grammar(...rules: Iterable<[string, Rule]>[]): Grammar {
  const all = new Map(rules.flatMap((some) => [...some]));
  return { rules: all, tokens: [...all.keys()].sort((a, b) => b.length - a.length) };
}

export const REASONING_ONLY = grammar(
  [...REASONING_TAGS].flatMap(([opener, closer]) => [
    ...rulesFor([opener], { kind: 'reasoning', closers: [closer] }),
    ...rulesFor([closer], readLoneCloser),
  ]),
  rulesFor(HARMONY_OPENERS, readHarmony),
  rulesFor(HARMONY_ENDS, noise),
);

/** For a quotation or indented code, where a call is an example. */
export const QUOTED = grammar(
  REASONING_ONLY.rules,
  rulesFor(
    WRAPPERS.flatMap((tag) => [`<${tag}`, `</${tag}`]),
    readWrapper,
  ),
);

/** Until there is a call, a closer that is not a control token may be someone's XML. */
export const BEFORE_CALLS = grammar(
  QUOTED.rules,
  FORMATS.flatMap(callRules),
  rulesFor([...TURN_ENDS, ...CLOSERS.filter((closer) => /[|｜]|tool_call/.test(closer))], noise),
);

export const AFTER_CALLS = grammar(BEFORE_CALLS.rules, rulesFor(CLOSERS, noise), rulesFor(RESULTS, { kind: 'result' }));

/** Reads one of `tokens`, unless it is a whole tag that a sentence only speaks of, as in: the <think> tag. */
export function* takeMeant(input: Input, tokens: readonly string[]): Parse<string | undefined> {
  const start = input.offset;
  const token = yield* input.sees(tokens);
  if (!token) return undefined;
  const followsWords = /(\p{L} |(^|\s)(["'(`]|\*\*?))$/u.test(input.behind(3));
  yield* input.take([token]);
  if (!followsWords || !/[>\]]$/.test(token) || !/^([.,;:)"'`*]| \p{Ll})/u.test(yield* input.peek(2))) return token;
  input.rewind(start);
  return undefined;
}

/** Reads the markup that comes next, if any does. */
export function* readMarkup(
  input: Input,
  { tokens, rules }: Grammar,
  permitted: Permitted | undefined,
): Parse<Markup | undefined> {
  const token = yield* takeMeant(input, tokens);
  const rule = token && rules.get(token);
  if (rule) return typeof rule === 'function' ? yield* rule(input, permitted, token) : rule;
  if (!permitted || !input.endsInside(OPENERS)) return undefined;
  // One bracket alone is more likely prose.
  return (yield* input.rest()).length > 1 ? { kind: 'calls', calls: [cutOffCall()] } : undefined;
}
