import type { LiveEvent } from '../../../core/event.ts';

/**
 * Turns a run's events into text for a client that can take nothing back. Each reply is a paragraph. After a retry,
 * text that repeats what has been sent is not sent again, and text that differs starts a new paragraph.
 */
export function createTextStream(): { next(event: LiveEvent): string; sent(): string } {
  let all = '';
  /** What the model has written of this reply, and what the client has of it. They differ only after a retraction. */
  let [written, shown] = ['', ''];

  function catchUp(): string {
    if (shown.startsWith(written)) return '';
    const goesOn = shown !== '' && written.startsWith(shown);
    const text = goesOn ? written.slice(shown.length) : (all && '\n\n') + written;
    shown = written;
    return text;
  }

  function textOf(event: LiveEvent): string {
    if (event.type === 'delta' && event.kind === 'retract') written = '';
    if (event.type === 'delta' && event.kind === 'text') {
      const inStep = written !== '' && written === shown;
      written += event.text;
      if (!inStep) return catchUp();
      shown = written;
      return event.text;
    }
    if (event.type !== 'reply' && event.type !== 'end') return '';
    written = event.type === 'reply' ? event.text : event.reason === 'failed' ? '' : (event.message ?? '');
    // The logged text may lack white space that the deltas had at either end.
    const rest = written.trim() === shown.trim() ? '' : catchUp();
    [written, shown] = ['', ''];
    return rest;
  }

  return {
    next(event) {
      const text = textOf(event);
      all += text;
      return text;
    },
    sent: () => all,
  };
}
