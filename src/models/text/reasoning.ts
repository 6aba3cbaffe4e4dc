import { FENCES, passBlock } from './code.ts';
import type { Input, Parse, Sink } from './input.ts';
import { takeMeant } from './markup.ts';

/** Passes on reasoning through one of `closers`, or up to one of `next`. */
export type PassReasoning = (closers: readonly string[], next: readonly string[], think: Sink) => Parse<void>;

const ignore: Sink = () => {};

/** Gives the closer that it read, or undefined where it stopped before one of `stops` or at the end. */
function* passUntil(
  input: Input,
  closers: readonly string[],
  stops: readonly string[],
  think: Sink,
): Parse<string | undefined> {
  for (;;) {
    yield* input.until([...closers, ...stops], think);
    if ((yield* input.atEnd()) || (yield* input.sees(stops))) return undefined;
    const closer = yield* takeMeant(input, closers);
    if (closer) return closer;
    think(yield* input.next());
  }
}

/** For one reply. A closer in a code block is an example, unless no other follows: then the block was left open. */
export function reasoningReader(input: Input): PassReasoning {
  // These two see to it that no text is searched twice.
  let fences = FENCES;
  let knownCloserAt = 0;

  /** Reads from a fence, and gives undefined for a block that was left open. */
  function* readFenced(closers: readonly string[]): Parse<string | undefined> {
    const start = input.offset;
    const atLineStart = /(^|[\n>\]])[ \t]*$/.test(input.behind(16));
    if (!(yield* passBlock(input, atLineStart, ignore))) return yield* input.span(/[`~]*/y);
    const block = input.since(start);
    if (input.offset < knownCloserAt || !closers.some((closer) => block.includes(closer))) return block;
    if (!(yield* passUntil(input, closers, [], ignore))) return undefined;
    knownCloserAt = input.offset;
    input.rewind(start + block.length);
    return block;
  }

  return function* (closers, next, think) {
    // Channels are parted by control tokens, which no block can hold.
    const stops = (): readonly string[] => (next.length > 0 ? next : fences);
    while (!(yield* passUntil(input, closers, stops(), think)) && (yield* input.sees(FENCES))) {
      const text = yield* input.attempt(readFenced(closers));
      if (text === undefined) fences = [];
      else think(text);
    }
  };
}
