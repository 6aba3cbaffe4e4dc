import type { RawCall } from '../../core/model.ts';
import { passCode, passElement } from './code.ts';
import type { Permitted } from './format.ts';
import { readAmbiguous, readToolFence } from './formats/fenced.ts';
import { readStrippedAnalysis } from './formats/harmony.ts';
import type { Input, Parse } from './input.ts';
import {
  AFTER_CALLS,
  BEFORE_CALLS,
  type Markup,
  OPENERS,
  QUOTED,
  REASONING_ONLY,
  REASONING_TAGS,
  readMarkup,
} from './markup.ts';
import { type PassReasoning, reasoningReader } from './reasoning.ts';
import type { Transcript } from './transcript.ts';

/** Characters that start neither markup, nor code, nor a line. */
const PLAIN = /[^<[◁`\n]*/y;

interface Reading {
  input: Input;
  transcript: Transcript;
  permitted: Permitted | undefined;
  passReasoning: PassReasoning;
  /** The line is a quotation or indented code. */
  isQuoted: boolean;
  /** How far the last vain search for ambiguous calls read. No text is searched twice. */
  searched: number;
}

/** Passes on white space, and says whether a line starts after it. */
function* passSpace(reading: Reading): Parse<boolean> {
  const { input, transcript } = reading;
  const start = input.offset;
  const lines = (yield* input.span(/\s*/y, transcript.say)).split('\n');
  if (lines.length === 1 && start > 0) return !transcript.hasProse;
  const isIndented = /^( {4}|\t)/.test(lines.at(-1) ?? '') && transcript.hasProse;
  const followsColon = /:[*_\s]*$/.test(input.since(start - 8));
  reading.isQuoted =
    (isIndented && (lines.length > 2 || followsColon || reading.isQuoted)) || (yield* input.peek()) === '>';
  return true;
}

function* readUnannounced(reading: Reading, permitted: Permitted): Parse<RawCall[] | undefined> {
  const { input, transcript } = reading;
  if (input.offset < reading.searched) return undefined;
  const calls = yield* readAmbiguous(input, permitted, { afterProse: transcript.hasProse, ends: AFTER_CALLS.tokens });
  if (!calls) reading.searched = input.offset;
  return calls;
}

function* readAnyMarkup(reading: Reading): Parse<Markup | undefined> {
  const { input, transcript, permitted } = reading;
  if (!permitted) return yield* input.attempt(readMarkup(input, REASONING_ONLY, undefined));
  if (reading.isQuoted) return yield* input.attempt(readMarkup(input, QUOTED, undefined));
  const grammar = transcript.calls.length > 0 ? AFTER_CALLS : BEFORE_CALLS;
  const markup = yield* input.attempt(readMarkup(input, grammar, permitted));
  if (markup) return markup;
  const calls =
    (yield* input.attempt(readToolFence(input, permitted))) ??
    (yield* input.attempt(readUnannounced(reading, permitted)));
  return calls && { kind: 'calls', calls };
}

/** Acts on markup that began at the offset `start`. */
function* follow(markup: Markup, start: number, reading: Reading): Parse<void> {
  const { input, transcript } = reading;
  transcript.skip();
  if (markup.kind === 'calls') transcript.call(markup.calls);
  else if (markup.kind === 'result') transcript.invent();
  else if (markup.kind === 'reasoning') {
    yield* reading.passReasoning(markup.closers, markup.next ?? [], transcript.openReasoning());
  } else if (markup.kind === 'reasoning-closer' && !transcript.marked) {
    transcript.reclassify(input.since(0).slice(0, start));
    reading.isQuoted = false;
  }
}

/** Reads a whole reply into `transcript`. With no `permitted`, only its reasoning is set apart. */
export function* readReply(input: Input, transcript: Transcript, permitted: Permitted | undefined): Parse<void> {
  const reading: Reading = {
    input,
    transcript,
    permitted,
    passReasoning: reasoningReader(input),
    isQuoted: false,
    searched: 0,
  };
  const analysis = yield* input.attempt(readStrippedAnalysis(input));
  if (analysis) transcript.openReasoning()(analysis);
  for (;;) {
    const atLineStart = yield* passSpace(reading);
    if (yield* input.atEnd()) return transcript.end();
    // Once the answer has begun, reasoning tags are part of it. What they enclose may still be a draft, and must not run.
    const isAnswering = transcript.hasProse && transcript.calls.length === 0;
    if (isAnswering && (yield* passElement(input, REASONING_TAGS, transcript.say))) continue;
    const start = input.offset;
    const markup = yield* readAnyMarkup(reading);
    if (markup) yield* follow(markup, start, reading);
    else if (!(yield* passCode(input, atLineStart, OPENERS, transcript.say))) {
      transcript.say(yield* input.next());
      yield* input.span(PLAIN, transcript.say);
    }
  }
}
