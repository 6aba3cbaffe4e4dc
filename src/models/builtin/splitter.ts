import type { Delta } from '../../core/model.ts';

export type Said = Delta & { kind: 'text' | 'reasoning' };

const THINK_OPEN = ['<think>', '[THINK]'];
const THINK_CLOSE = ['</think>', '[/THINK]'];

export interface Splitter {
  /** Once a call begins, returns how many characters at the end of the input belong to it. Push no more after that. */
  push(piece: string): number | undefined;
  /** Releases what was held back in case it became a marker. */
  end(): void;
}

export function isMarker(piece: string, openers: string[]): boolean {
  return [...openers, ...THINK_OPEN, ...THINK_CLOSE].includes(piece.trim());
}

/** Some templates open the reasoning themselves. */
export function startsInReasoning(prompt: string): boolean {
  return THINK_OPEN.some((marker) => prompt.trimEnd().endsWith(marker));
}

function firstMarker(text: string, markers: string[]): { at: number; marker: string } | undefined {
  const found = markers.map((marker) => ({ at: text.indexOf(marker), marker })).filter(({ at }) => at >= 0);
  return found.sort((a, b) => a.at - b.at)[0];
}

/** Where the end of `text` could still grow into a marker. */
function undecidedFrom(text: string, markers: string[]): number {
  const longest = Math.max(0, ...markers.map((marker) => marker.length));
  let at = Math.max(0, text.length - longest);
  while (at < text.length && !markers.some((marker) => marker.startsWith(text.slice(at)))) at++;
  return at;
}

/**
 * Sorts a stream into reasoning and text, each without the white space around it, up to the first of `openers`.
 * Reasoning counts only before the text, so an answer may mention its tags. How the stream is cut makes no difference.
 */
export function createSplitter(openers: string[], inReasoning: boolean, onDelta: (delta: Said) => void): Splitter {
  let kind: Said['kind'] = inReasoning ? 'reasoning' : 'text';
  let hasBegun = false;
  let held = '';

  const release = (length: number): void => {
    const text = held.slice(0, length).trimEnd();
    held = held.slice(text.length);
    if (!text) return;
    onDelta({ kind, text: hasBegun ? text : text.trimStart() });
    hasBegun = true;
  };

  const markers = (): string[] => {
    if (kind === 'reasoning') return THINK_CLOSE;
    const start = held.trimStart();
    const tags = hasBegun ? [] : [...THINK_OPEN, ...THINK_CLOSE];
    return [...openers, ...tags.filter((tag) => start.startsWith(tag) || tag.startsWith(start))];
  };

  return {
    push(piece) {
      held += piece;
      for (let found = firstMarker(held, markers()); found; found = firstMarker(held, markers())) {
        const rest = held.slice(found.at);
        release(found.at);
        if (openers.includes(found.marker)) return rest.length;
        held = rest.slice(found.marker.length);
        kind = THINK_OPEN.includes(found.marker) ? 'reasoning' : 'text';
        hasBegun = false;
      }
      release(undecidedFrom(held, markers()));
      return undefined;
    },
    end: () => release(held.length),
  };
}
