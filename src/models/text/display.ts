import type { Delta } from '../../core/model.ts';

type Shown = Record<'text' | 'reasoning', string>;

/** What the user has been sent of a reply. Deltas wait for `flush`, so that one chunk gives few of them. */
export class Display {
  #shown: Shown = { text: '', reasoning: '' };
  #waiting: Delta[] = [];
  readonly #onDelta: (delta: Delta) => void;

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  add(kind: keyof Shown, text: string): void {
    if (!text) return;
    this.#shown[kind] += text;
    const last = this.#waiting.at(-1);
    if (last?.kind === kind) last.text += text;
    else this.#waiting.push({ kind, text });
  }

  retract(): void {
    this.#shown = { text: '', reasoning: '' };
    this.#waiting = [{ kind: 'retract', text: '' }];
  }

  /** Makes the display show exactly this, and retracts only if adding to it cannot. */
  correct({ text, reasoning }: Shown): void {
    if (!text.startsWith(this.#shown.text) || !reasoning.startsWith(this.#shown.reasoning)) this.retract();
    this.add('reasoning', reasoning.slice(this.#shown.reasoning.length));
    this.add('text', text.slice(this.#shown.text.length));
  }

  flush(): void {
    for (const delta of this.#waiting.splice(0)) this.#onDelta(delta);
  }
}
