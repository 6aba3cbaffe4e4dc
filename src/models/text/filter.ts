import type { ModelReply } from '../../core/model.ts';
import type { Display } from './display.ts';
import type { Permitted } from './format.ts';
import { Input } from './input.ts';
import { readReply } from './read-reply.ts';
import { Transcript } from './transcript.ts';

type Written = Pick<ModelReply, 'text' | 'reasoning' | 'cutOff'>;

/** Takes one attempt at a reply, chunk by chunk. */
export interface Filter {
  push(kind: 'text' | 'reasoning', chunk: string): void;
  /** The whole reply has the last word, since a model need not have streamed all of it, or any. */
  finish(reply: Written): Transcript;
}

export function startFilter(display: Display, permitted: Permitted | undefined, presumesReasoning: boolean): Filter {
  const input = new Input();
  const transcript = new Transcript(display, presumesReasoning);
  const reader = readReply(input, transcript, permitted);
  const pushed = { text: '', reasoning: '' };

  function push(kind: 'text' | 'reasoning', chunk: string): void {
    if (!chunk) return;
    pushed[kind] += chunk;
    if (kind === 'reasoning') transcript.think(chunk);
    else {
      input.push(chunk);
      reader.next();
    }
  }

  function finish(reply: Written): Transcript {
    if (!reply.text.startsWith(pushed.text) || !reply.reasoning.startsWith(pushed.reasoning)) {
      display.retract();
      return startFilter(display, permitted, false).finish(reply);
    }
    push('reasoning', reply.reasoning.slice(pushed.reasoning.length));
    push('text', reply.text.slice(pushed.text.length));
    input.end(reply.cutOff);
    reader.next();
    return transcript;
  }

  return { push, finish };
}
