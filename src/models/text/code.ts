import type { Input, Parse, Sink } from './input.ts';
import { takeMeant } from './markup.ts';

/** Closing tags, by what opens them. */
type Elements = ReadonlyMap<string, string>;

export const FENCES = ['```', '~~~'];

export const HTML_CODE: Elements = new Map(
  ['code', 'pre'].flatMap((tag) => [`<${tag}>`, `<${tag} `].map((opener) => [opener, `</${tag}>`] as const)),
);

/** Up to where markup could start, it does not matter whether a span or an element closes. */
const HARMLESS = /[^`<[◁\n]*/y;

/** Longer runs of backticks open no span, which bounds how often a paragraph is searched for a closing run. */
const LONGEST_SPAN_RUN = 4;

const runOf = (mark: string): RegExp => (mark.startsWith('`') ? /`*/y : /~*/y);

/** Reads the line that opens a block, and gives its fence. In the middle of a line, only a fence with a tag opens one. */
function* readOpeningFence(input: Input, atLineStart: boolean): Parse<string | undefined> {
  const mark = yield* input.sees(atLineStart ? FENCES : ['```']);
  if (!mark) return undefined;
  const fence = yield* input.span(runOf(mark));
  const tag = yield* input.span(atLineStart ? /[^`\n]*/y : /[\w+#\r-]*/y);
  return (atLineStart || tag) && (yield* input.sees(['\n'])) ? fence : undefined;
}

/** Passes on the rest of a line of code, and says whether its only fence is glued to its end. */
function* passCodeLine(input: Input, fence: string, say: Sink): Parse<boolean> {
  for (let fences = 0; ; ) {
    const code = yield* input.span(fence.startsWith('`') ? /[^`\n]*/y : /[^~\n]*/y, say);
    const run = yield* input.span(runOf(fence), say);
    if (!run) return false;
    if (run.length < fence.length || ++fences > 1 || !code.slice(-1).trim()) continue;
    yield* input.span(/[ \t\r]*/y, say);
    if (yield* input.sees(['\n'])) return true;
  }
}

/** Passes on a fenced block, if one comes next. Models nest blocks in fences of one length, so a tag opens an inner one. */
export function* passBlock(input: Input, atLineStart: boolean, say: Sink): Parse<boolean> {
  const start = input.offset;
  const fence = yield* input.attempt(readOpeningFence(input, atLineStart));
  if (!fence) return false;
  say(input.since(start));
  for (let depth = 1; depth > 0 && !(yield* input.atEnd()); ) {
    yield* input.span(/[\s>]*/y, say);
    const isFence = (yield* input.span(runOf(fence), say)).length >= fence.length;
    if (isFence) depth += /\w/.test(yield* input.peek()) ? 1 : -1;
    if (depth > 0 && (yield* passCodeLine(input, fence, say))) depth--;
  }
  return true;
}

/** Reads through the run of backticks that equals `opener`, if it comes before a line that starts with one of `stops`. */
function* readSpanEnd(input: Input, opener: string, stops: readonly string[]): Parse<true | undefined> {
  for (;;) {
    yield* input.span(/[^`\n]*/y);
    if (yield* input.take(['\n'])) {
      yield* input.span(/[ \t\r]*/y);
      if (yield* input.sees(stops)) return undefined;
    } else {
      const run = yield* input.span(/`*/y);
      if (run === opener) return true;
      if (!run) return undefined;
    }
  }
}

function* passSpan(input: Input, callOpeners: readonly string[], say: Sink): Parse<boolean> {
  const opener = yield* input.span(/`*/y, say);
  if (!opener) return false;
  if (opener.length > LONGEST_SPAN_RUN) return true;
  // A span that begins with a call is an example, whose own tags may start lines.
  const stops = ['\n', '```', ...((yield* input.sees(callOpeners)) ? [] : callOpeners)];
  yield* input.span(HARMLESS, say);
  const rest = input.offset;
  if (yield* input.attempt(readSpanEnd(input, opener, stops))) say(input.since(rest));
  return true;
}

/** Reads through `closer`, unless the element opens again first. So no text is searched twice for one closer. */
function* readElementEnd(input: Input, elements: Elements, closer: string): Parse<true | undefined> {
  const openers = [...elements.keys()].filter((opener) => elements.get(opener) === closer);
  yield* input.until([closer, ...openers]);
  return (yield* input.take([closer])) || ((yield* input.atEnd()) && input.cutOff) ? true : undefined;
}

/** Passes on one of `elements` unchanged, if it comes next. A tag that nothing closes is plain text. */
export function* passElement(input: Input, elements: Elements, say: Sink): Parse<boolean> {
  const opener = yield* takeMeant(input, [...elements.keys()]);
  const closer = opener && elements.get(opener);
  if (!closer) return false;
  say(opener);
  yield* input.span(HARMLESS, say);
  const rest = input.offset;
  if (yield* input.attempt(readElementEnd(input, elements, closer))) say(input.since(rest));
  return true;
}

/**
 * Passes on Markdown or HTML code unchanged, if some comes next. A backtick is plain text if nothing closes it before
 * its paragraph ends or one of `callOpeners` starts a line.
 */
export function* passCode(
  input: Input,
  atLineStart: boolean,
  callOpeners: readonly string[],
  say: Sink,
): Parse<boolean> {
  const next = yield* input.peek();
  if (next === '<') return yield* passElement(input, HTML_CODE, say);
  if (next !== '`' && next !== '~') return false;
  return (yield* passBlock(input, atLineStart, say)) || (yield* passSpan(input, callOpeners, say));
}
