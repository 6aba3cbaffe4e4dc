import type { Input, Parse } from './input.ts';

type Say = (text: string) => void;

/** Longer runs of backticks open no span, which bounds how often a paragraph is searched for a closing run. */
const LONGEST_SPAN_RUN = 4;

const runOf = (mark: string): RegExp => (mark.startsWith('`') ? /`*/y : /~*/y);

/** Reads the line that opens a block, and gives its fence. In the middle of a line, only a fence with a tag opens one. */
function* readOpeningFence(input: Input, atLineStart: boolean): Parse<string | undefined> {
  const mark = yield* input.sees(atLineStart ? ['```', '~~~'] : ['```']);
  if (!mark) return undefined;
  const fence = yield* input.span(runOf(mark));
  const tag = yield* input.span(atLineStart ? /[^`\n]*/y : /[\w+#\r-]*/y);
  return (atLineStart || tag) && (yield* input.sees(['\n'])) ? fence : undefined;
}

function* passBlock(input: Input, fence: string, say: Say): Parse<void> {
  while (!(yield* input.atEnd())) {
    yield* input.span(/[^\n]*/y, say);
    yield* input.span(/[\s>]*/y, say);
    const run = yield* input.span(runOf(fence), say);
    if (run.length >= fence.length && !/\w/.test(yield* input.peek())) return;
  }
}

/** Reads through the run of backticks that equals `opener`, if the paragraph has one. */
function* readSpanEnd(input: Input, opener: string): Parse<true | undefined> {
  for (;;) {
    yield* input.span(/[^`\n]*/y);
    if (yield* input.take(['\n'])) {
      yield* input.span(/[ \t\r]*/y);
      if (yield* input.sees(['\n', '```'])) return undefined;
    } else {
      const run = yield* input.span(/`*/y);
      if (run === opener) return true;
      if (!run) return undefined;
    }
  }
}

/** Passes on a Markdown code block or span unchanged, if one comes next. A backtick that nothing closes is plain text. */
export function* passCode(input: Input, atLineStart: boolean, say: Say): Parse<boolean> {
  const start = input.offset;
  const fence = yield* input.attempt(readOpeningFence(input, atLineStart));
  if (fence) {
    say(input.since(start));
    yield* passBlock(input, fence, say);
    return true;
  }
  const opener = yield* input.span(/`*/y, say);
  if (!opener) return false;
  // Up to where markup could start, it does not matter whether the span closes.
  yield* input.span(/[^`<[\n]*/y, say);
  const rest = input.offset;
  if (opener.length <= LONGEST_SPAN_RUN && (yield* input.attempt(readSpanEnd(input, opener)))) say(input.since(rest));
  return true;
}
