import type { RawCall } from '../../../core/model.ts';
import type { Permitted } from '../format.ts';
import type { Input, Parse } from '../input.ts';
import { readBareJson } from './json.ts';
import { readPythonCalls } from './pythonic.ts';
import { readBody } from './tagged.ts';

const FENCE = '```';

/** Reads an opening fence, and gives its tag. */
function* readFenceTag(input: Input): Parse<string | undefined> {
  if (!(yield* input.take([FENCE]))) return undefined;
  yield* input.span(/`*/y);
  yield* input.span(/ */y);
  return (yield* input.span(/[\w-]*/y)).toLowerCase();
}

function* closeFence(input: Input): Parse<boolean> {
  if (!(yield* input.token(FENCE))) return yield* input.atEnd();
  yield* input.span(/`*/y);
  return true;
}

/** The text protocol's fence, which is a call wherever it stands. */
export function* readToolFence(input: Input, permitted: Permitted): Parse<RawCall[] | undefined> {
  const tag = yield* readFenceTag(input);
  if (tag !== 'tool' && tag !== 'tool_call') return undefined;
  yield* input.span(/[ \t\r]*/y);
  if (!(yield* input.sees(['\n', '{'])) && !(yield* input.atEnd())) return undefined;
  const calls = yield* readBody(input, permitted, [`\n${FENCE}`]);
  if (calls) yield* closeFence(input);
  return calls;
}

function* readUnmarked(input: Input, permitted: Permitted): Parse<RawCall[] | undefined> {
  const tag = yield* input.token('<tool_call>', '<tools>');
  const calls =
    (yield* input.attempt(readBareJson(input, permitted))) ?? (yield* readPythonCalls(input, permitted, permitted));
  if (tag) yield* input.token(tag.replace('<', '</'));
  return calls;
}

/** Reads one or more of what `readPart` reads, up to where `isOver`. */
function* readOnly(
  input: Input,
  readPart: () => Parse<RawCall[] | undefined>,
  isOver: () => Parse<boolean>,
): Parse<RawCall[] | undefined> {
  const parts: RawCall[][] = [];
  do {
    const part = yield* readPart();
    if (!part) return undefined;
    parts.push(part);
    yield* input.span(/[\s;,]*/y);
  } while (!(yield* isOver()));
  return parts.flat();
}

/**
 * Reads calls that could as well be data or examples: JSON or Python, bare or in a plain fence. They count only if they
 * name permitted tools and nothing but `ends` follows them. After prose, only Gemma's `tool_code` fence does.
 */
export function* readAmbiguous(
  input: Input,
  permitted: Permitted,
  { afterProse, ends }: { afterProse: boolean; ends: readonly string[] },
): Parse<RawCall[] | undefined> {
  const tags = afterProse ? ['tool_code'] : ['tool_code', 'json', 'xml', ''];
  const readCalls = () => readUnmarked(input, permitted);
  function* readPart(): Parse<RawCall[] | undefined> {
    const tag = yield* readFenceTag(input);
    if (tag === undefined) return afterProse ? undefined : yield* readCalls();
    return tags.includes(tag) ? yield* readOnly(input, readCalls, () => closeFence(input)) : undefined;
  }
  return yield* readOnly(input, readPart, function* () {
    return (yield* input.atEnd()) || (yield* input.sees(ends)) !== undefined;
  });
}
