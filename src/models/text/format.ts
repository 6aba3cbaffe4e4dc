import type { ModelRequest, RawCall } from '../../core/model.ts';
import type { Input, Parse } from './input.ts';

export type Permitted = NonNullable<ModelRequest['permitted']>;

/** One family's way of writing calls. */
export interface Format {
  openers: readonly string[];
  /** Hidden wherever `read` leaves them. */
  closers: readonly string[];
  /** Reads what follows `opener`. Gives undefined, having read little, where that turns out to be prose. */
  read(input: Input, permitted: Permitted, opener: string): Parse<RawCall[] | undefined>;
}

export function* readName(input: Input): Parse<string> {
  yield* input.space();
  return yield* input.span(/[\w.:-]*/y);
}

/** A tool's name without the namespace, index and control tokens that models attach to it. */
export function bareName(written: string): string {
  return written
    .replace(/<\|.*/s, '')
    .trim()
    .replace(/^(to=)?(functions|default_api)[.:]/, '')
    .replace(/:\d+$/, '');
}

export const cutOffCall = (name = ''): RawCall => ({ name, arguments: {}, cutOff: true });

/**
 * Skips the rest of a call that began at `start` and cannot be read. With one of `closers` ahead it is malformed, and
 * its text stands for its arguments so that the model is told; with none it was cut off.
 */
export function* brokenCall(input: Input, name: string, start: number, closers: readonly string[]): Parse<RawCall> {
  // A closer's line break may have been read already. A draft that is given up must not swallow the end of reasoning.
  if (!(yield* input.sees(closers.map((closer) => closer.trimStart())))) yield* input.until([...closers, '</think>']);
  if (yield* input.atEnd()) return cutOffCall(name);
  return { name, arguments: input.since(start).trim() };
}

/** Tags that only stand around the calls of another format. */
export function section(openers: readonly string[], closers: readonly string[]): Format {
  return {
    openers,
    closers,
    *read(input) {
      yield* input.space();
      return (yield* input.atEnd()) ? [cutOffCall()] : [];
    },
  };
}
