import { inert } from '../../../core/inert.ts';
import { note, write, writeCount } from './screen.ts';
import { isRich, painter } from './style.ts';

const MAX_WIDTH = 100;

/** Where a model's words go. */
export interface AnswerWriter {
  add(text: string): void;
  /** Prints what has settled and returns the rows that have not. */
  frame(): string[];
  /** The reply is over. `final` means that it is the run's answer, not talk between calls or a fragment. */
  end(final: boolean): void;
  /** Takes back what has been added since the last end. */
  retract(): void;
}

export const NO_ANSWER: AnswerWriter = {
  add: () => undefined,
  frame: () => [],
  end: () => undefined,
  retract: () => undefined,
};

const DISREGARD = 'Disregard the text above.';

/** For a pipe or a file: only the final answer, once it is complete. */
function wholeAnswer(): AnswerWriter {
  let said = '';
  return {
    add(text) {
      said += text;
    },
    frame: () => [],
    end(final) {
      if (final) write(process.stdout, `${said.replace(/^\s*\n/, '').trimEnd()}\n`);
      else if (said.trim()) note(said.trim());
      said = '';
    },
    retract() {
      said = '';
    },
  };
}

function plainStream(): AnswerWriter {
  let lineOpen = false;
  return {
    add(text) {
      write(process.stdout, inert(text));
      lineOpen = !text.endsWith('\n');
    },
    frame: () => [],
    end() {
      if (lineOpen) write(process.stdout, '\n');
      lineOpen = false;
    },
    retract() {
      this.end(false);
      note(DISREGARD);
    },
  };
}

async function markdownStream(): Promise<AnswerWriter> {
  const { heightOf, MarkdownStream } = await import('./markdown.ts');
  const start = () => new MarkdownStream(Math.min(MAX_WIDTH, process.stdout.columns || 80), painter(process.stdout));
  let stream = start();
  let printed: string[] = [];
  let undisturbed = true;
  let lastWrite = 0;
  const reset = (): void => {
    [stream, printed, undisturbed] = [start(), [], true];
  };
  const flush = (last: boolean): string[] => {
    const { settled, live } = stream.take(last);
    if (settled.length > 0) {
      undisturbed &&= printed.length === 0 || lastWrite === writeCount();
      write(process.stdout, `${settled.join('\n')}\n`);
      printed = printed.concat(settled);
      lastWrite = writeCount();
    }
    return live;
  };
  return {
    add: (text) => stream.add(inert(text)),
    frame: () => flush(false),
    end() {
      flush(true);
      reset();
    },
    retract() {
      const { columns, rows } = process.stdout;
      const height = printed.reduce((sum, row) => sum + heightOf(row, columns), 0);
      if (height > 0 && undisturbed && lastWrite === writeCount() && height < rows)
        write(process.stdout, '\x1b[A\x1b[2K'.repeat(height));
      else if (height > 0) note(DISREGARD);
      reset();
    },
  };
}

export async function openAnswerWriter(): Promise<AnswerWriter> {
  if (!process.stdout.isTTY) return wholeAnswer();
  return isRich(process.stdout) && isRich(process.stderr) ? markdownStream() : plainStream();
}
