/** A parser that yields whenever it needs text that has not arrived, so that chunking cannot change its result. */
export type Parse<Result> = Generator<void, Result, void>;

export type Sink = (text: string) => void;

const UNDECIDED = Symbol('undecided');

/** A cursor over a reply that is still arriving. What has been read is set aside, so a chunk costs only its own length. */
export class Input {
  /** The model ran out of room. Known only at the end. */
  cutOff = false;
  #past: string[] = [];
  #pastLength = 0;
  #buffer = '';
  #at = 0;
  #ended = false;

  push(chunk: string): void {
    if (this.#at > 0) this.#past.push(this.#buffer.slice(0, this.#at));
    this.#pastLength += this.#at;
    this.#buffer = this.#buffer.slice(this.#at) + chunk;
    this.#at = 0;
  }

  end(cutOff: boolean): void {
    this.#ended = true;
    this.cutOff = cutOff;
  }

  get offset(): number {
    return this.#pastLength + this.#at;
  }

  /** What has been read from the offset `start` on. */
  since(start: number): string {
    let text = this.#buffer.slice(0, this.#at);
    for (let back = 1; text.length < this.offset - start && back <= this.#past.length; back++) {
      text = this.#past.at(-back) + text;
    }
    return text.slice(Math.max(0, text.length - (this.offset - start)));
  }

  /** The last `length` characters that were read. */
  behind(length: number): string {
    return this.since(this.offset - length);
  }

  rewind(offset: number): void {
    while (this.#pastLength > offset) {
      const piece = this.#past.pop() ?? '';
      this.#buffer = piece + this.#buffer;
      this.#pastLength -= piece.length;
    }
    this.#at = offset - this.#pastLength;
  }

  /** Runs `parser`, and puts back what it read if it gives undefined. */
  *attempt<Result>(parser: Parse<Result | undefined>): Parse<Result | undefined> {
    const start = this.offset;
    const result = yield* parser;
    if (result === undefined) this.rewind(start);
    return result;
  }

  /** The next `length` characters, unread. Fewer only at the end. */
  *peek(length = 1): Parse<string> {
    while (!this.#ended && this.#buffer.length - this.#at < length) yield;
    return this.#buffer.slice(this.#at, this.#at + length);
  }

  *atEnd(): Parse<boolean> {
    return (yield* this.peek()) === '';
  }

  *next(): Parse<string> {
    const character = yield* this.peek();
    this.#at += character.length;
    return character;
  }

  /** The first of `tokens` that comes next, unread. */
  *sees(tokens: readonly string[]): Parse<string | undefined> {
    for (;;) {
      const token = this.#match(tokens);
      if (token !== UNDECIDED) return token;
      yield;
    }
  }

  *take(tokens: readonly string[]): Parse<string | undefined> {
    const token = yield* this.sees(tokens);
    this.#at += token?.length ?? 0;
    return token;
  }

  /** Reads what `run` matches: one class of characters, starred and sticky. `sink` gets it as it arrives. */
  *span(run: RegExp, sink?: Sink): Parse<string> {
    return yield* this.#read(sink, () => {
      run.lastIndex = this.#at;
      this.#at += run.exec(this.#buffer)?.[0].length ?? 0;
      return this.#at < this.#buffer.length;
    });
  }

  *space(): Parse<string> {
    return yield* this.span(/\s*/y);
  }

  /** Skips white space, then reads one of `tokens` if it is there. */
  *token(...tokens: string[]): Parse<string | undefined> {
    yield* this.space();
    return yield* this.take(tokens);
  }

  /** Reads up to the first of `stops`, which stays unread, or to the end. `sink` gets the text as it arrives. */
  *until(stops: readonly string[], sink?: Sink): Parse<string> {
    return yield* this.#read(sink, () => {
      while (this.#at < this.#buffer.length && this.#match(stops) === undefined) this.#at++;
      return typeof this.#match(stops) === 'string';
    });
  }

  *rest(): Parse<string> {
    return yield* this.until([]);
  }

  /** Whether the reply was cut off, and all that is left is the start of one of `tokens`. */
  endsInside(tokens: readonly string[]): boolean {
    return this.cutOff && tokens.some((token) => this.#couldBecome(token));
  }

  /** `advance` moves as far as it can, and says whether it has found where to stop. */
  *#read(sink: Sink | undefined, advance: () => boolean): Parse<string> {
    let text = '';
    for (;;) {
      const from = this.#at;
      const stopped = advance();
      const piece = this.#buffer.slice(from, this.#at);
      if (piece) sink?.(piece);
      text += piece;
      if (stopped || this.#ended) return text;
      yield;
    }
  }

  #match(tokens: readonly string[]): string | typeof UNDECIDED | undefined {
    const next = this.#buffer[this.#at];
    for (const token of tokens) {
      if (next !== undefined && next !== token[0]) continue;
      if (this.#buffer.startsWith(token, this.#at)) return token;
      if (!this.#ended && this.#couldBecome(token)) return UNDECIDED;
    }
    return undefined;
  }

  #couldBecome(token: string): boolean {
    return this.#buffer.length - this.#at < token.length && token.startsWith(this.#buffer.slice(this.#at));
  }
}
