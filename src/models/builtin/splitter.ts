import type { Delta } from '../../core/model.ts';
import { FENCES, HTML_CODE, passCode } from '../text/code.ts';
import { Input, type Parse, type Sink } from '../text/input.ts';
import { reasoningReader } from '../text/reasoning.ts';
import { Trimmer } from '../text/transcript.ts';
import { countsAfterProse } from './call-format.ts';

export type Said = Delta & { kind: 'text' | 'reasoning' };

const THINK_OPEN = ['<think>', '[THINK]'];
const THINK_CLOSE = ['</think>', '[/THINK]'];

export interface Splitter {
  /** Once a call begins, returns how many characters at the end of the input belong to it. Push no more after that. */
  push(piece: string): number | undefined;
  /** Releases what was held back in case it became a marker or code. A call may turn out to begin there, as in `push`. */
  end(): number | undefined;
}

export function isMarker(piece: string, openers: string[]): boolean {
  return [...openers, ...THINK_OPEN, ...THINK_CLOSE].includes(piece.trim());
}

/** Some templates open the reasoning themselves. */
export function startsInReasoning(prompt: string): boolean {
  return THINK_OPEN.some((marker) => prompt.trimEnd().endsWith(marker));
}

/** Takes one stretch of reasoning or text, and sends it on without the white space around it. */
function sinkFor(kind: Said['kind'], onDelta: (delta: Said) => void): Sink {
  const trimmer = new Trimmer();
  let hasBegun = false;
  return (piece) => {
    const text = trimmer.pass(piece);
    if (!text) return;
    onDelta({ kind, text: hasBegun ? text : text.trimStart() });
    hasBegun = true;
  };
}

/** Reads one piece of what models put around a call: a tag, or the punctuation or a word of JSON. */
function* readWrapping(input: Input): Parse<boolean> {
  if (yield* input.sees([...HTML_CODE.keys()])) return false;
  const mark = yield* input.take(['<', '"', '[', '{', ':', ',']);
  if (mark !== '<' && mark !== '"') return mark !== undefined;
  yield* input.span(/[\w|:=-]*/y);
  return (yield* input.take([mark === '<' ? '>' : '"'])) !== undefined;
}

/** Reads up to one of `openers`, if no prose comes first. A fence is none, since small models fence their real calls. */
function* readLead(input: Input, openers: string[]): Parse<true | undefined> {
  if (yield* input.take(FENCES)) {
    yield* input.span(/[`~ ]*/y);
    yield* input.span(/[\w-]*/y);
  }
  do {
    yield* input.space();
    if (yield* input.sees(openers)) return true;
  } while (yield* readWrapping(input));
  return undefined;
}

/** Passes on text up to one of `openers` that stands outside code, and says whether there is one. */
function* passProse(input: Input, openers: string[], say: Sink): Parse<boolean> {
  for (let atLineStart = true; !(yield* input.atEnd()); ) {
    if (yield* input.sees(openers)) return true;
    const isPassed = (yield* passCode(input, atLineStart, openers, say)) || (yield* input.span(/[^<[`\n]*/y, say));
    if (!isPassed) say(yield* input.next());
    atLineStart = (yield* input.span(/\s*/y, say)).includes('\n');
  }
  return false;
}

/** Reads up to a call or to the end, and says whether it is a call. */
function* split(input: Input, openers: string[], inReasoning: boolean, onDelta: (delta: Said) => void): Parse<boolean> {
  const passReasoning = reasoningReader(input);
  if (inReasoning) yield* passReasoning(THINK_CLOSE, [], sinkFor('reasoning', onDelta));
  for (;;) {
    const tag = yield* input.token(...THINK_OPEN, ...THINK_CLOSE);
    if (!tag) break;
    if (THINK_OPEN.includes(tag)) yield* passReasoning(THINK_CLOSE, [], sinkFor('reasoning', onDelta));
  }
  const say = sinkFor('text', onDelta);
  const start = input.offset;
  if (!(yield* input.attempt(readLead(input, openers))))
    return yield* passProse(input, openers.filter(countsAfterProse), say);
  say(input.since(start));
  return true;
}

/**
 * Sorts a stream into reasoning and text, each without the white space around it, up to where a call begins.
 * Reasoning counts only before the text, so an answer may mention its tags. How the stream is cut makes no difference.
 */
export function createSplitter(openers: string[], inReasoning: boolean, onDelta: (delta: Said) => void): Splitter {
  const input = new Input();
  const reader = split(input, openers, inReasoning, onDelta);
  let length = 0;
  const advance = (): number | undefined => (reader.next().value ? length - input.offset : undefined);

  return {
    push(piece) {
      length += piece.length;
      input.push(piece);
      return advance();
    },
    end() {
      input.end(false);
      return advance();
    },
  };
}
