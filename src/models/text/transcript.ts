import type { RawCall } from '../../core/model.ts';
import type { Display } from './display.ts';

/** Holds white space back until words follow it, so that none is left dangling where markup was taken out. */
export class Trimmer {
  held = '';

  /** What can go out, now that `text` has come. */
  pass(text: string): string {
    const words = text.trimEnd();
    const ready = words && this.held + words;
    this.held = (words ? '' : this.held) + text.slice(words.length);
    return ready;
  }
}

/** Sorts a reply into answer, reasoning and calls as it is read, and keeps the display up with it. */
export class Transcript {
  text = '';
  reasoning = '';
  calls: RawCall[] = [];
  /** How the reply's own text marked its reasoning, if it did. */
  marked: 'block' | 'lone-closer' | undefined;
  readonly #display: Display;
  /** While set, text is displayed as reasoning. It never changes what the reply turns out to hold. */
  #presumesReasoning: boolean;
  #trimmer = new Trimmer();
  #followsMarkup = false;
  /** Prose since the last call. It is shown only if it leads to another, since no result can have informed it. */
  #aside = '';
  #isInventing = false;

  constructor(display: Display, presumesReasoning: boolean) {
    this.#display = display;
    this.#presumesReasoning = presumesReasoning;
  }

  /** Whether any words have come since the start or the last call. */
  get hasProse(): boolean {
    return (this.calls.length > 0 ? this.#aside : this.text) !== '';
  }

  readonly say = (text: string): void => {
    if (this.calls.length > 0) this.#aside += this.#aside ? text : text.trimStart();
    else this.#show(text);
  };

  /** Notes that markup was taken out here. */
  skip(): void {
    this.#followsMarkup = true;
  }

  /** Adds reasoning exactly as it is given. */
  think(text: string): void {
    this.#stopPresuming();
    this.reasoning += text;
    this.#display.add('reasoning', text);
  }

  /** Starts a block of reasoning, and gives what takes its text. */
  openReasoning(): (text: string) => void {
    this.marked ??= 'block';
    this.#stopPresuming();
    const trimmer = new Trimmer();
    let isStarted = false;
    return (text) => {
      const ready = trimmer.pass(text);
      if (!ready) return;
      this.think(isStarted ? ready : (this.reasoning && '\n\n') + ready.trimStart());
      isStarted = true;
    };
  }

  /** All the reply so far, which `written` spells, turns out to have been reasoning. */
  reclassify(written: string): void {
    this.marked = 'lone-closer';
    this.reasoning = [this.reasoning, written.trim()].filter(Boolean).join('\n\n');
    this.text = '';
    this.calls = [];
    this.#aside = '';
    this.#isInventing = false;
    this.#presumesReasoning = false;
    this.#display.correct(this);
  }

  call(calls: readonly RawCall[]): void {
    if (this.#isInventing || calls.length === 0) return;
    if (this.#aside) {
      this.#trimmer.held = '\n\n';
      this.#show(this.#aside);
      this.skip();
    }
    this.#aside = '';
    for (const call of calls) this.calls.push(call);
  }

  /** The model has begun to make up a result. No call that it builds on that may run. */
  invent(): void {
    this.#isInventing = this.calls.length > 0;
  }

  end(): void {
    if (!this.#followsMarkup) this.text += this.#trimmer.held;
    this.#display.correct(this);
  }

  #show(text: string): void {
    const ready = this.#trimmer.pass(text);
    if (!ready) return;
    const isFirst = this.text === '';
    const shown = isFirst && this.#followsMarkup ? ready.trimStart() : ready;
    this.text += shown;
    this.#followsMarkup = false;
    if (this.#presumesReasoning) this.#display.add('reasoning', isFirst ? shown.trimStart() : shown);
    else this.#display.add('text', shown);
  }

  #stopPresuming(): void {
    if (this.#presumesReasoning) this.#display.correct(this);
    this.#presumesReasoning = false;
  }
}
