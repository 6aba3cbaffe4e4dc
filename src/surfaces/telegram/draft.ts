import { type Line, type Shown, show } from './line.ts';
import { fromMarkdown, type Span } from './spans.ts';

/** Telegram allows a chat about one message a second. */
const EDIT_MS = 1200;

export interface Draft {
  add(text: string): void;
  clear(): void;
  /** Ends the streaming, and waits for as long as it takes to show `spans`. Gives the ids of the messages. */
  finish(spans: Span[]): Promise<number[]>;
  /** Ends the streaming. */
  close(): void;
}

/** A reply that grows by edits. An edit that cannot be made at once is dropped, since the next holds all of it. */
export function openDraft(line: Line): Draft {
  const shown: Shown[] = [];
  let [text, isClosed] = ['', false];
  let timer: NodeJS.Timeout | undefined;
  let editing: Promise<void> | undefined;
  function edit(): void {
    const sent = text;
    editing = show({ ...line, hurried: true }, shown, fromMarkdown(sent))
      .then(
        () => sent === text,
        () => false,
      )
      .then((isCurrent) => {
        timer = undefined;
        if (!isCurrent) schedule();
      });
  }
  function schedule(): void {
    if (!isClosed) timer ??= setTimeout(edit, EDIT_MS);
  }
  function close(): void {
    isClosed = true;
    clearTimeout(timer);
  }
  return {
    close,
    add(more) {
      text += more;
      schedule();
    },
    clear() {
      text = '';
    },
    async finish(spans) {
      close();
      await editing;
      await show(line, shown, spans);
      return shown.map(({ id }) => id);
    },
  };
}
