import type { KeyboardEvent } from 'react';

/** The code of a key that an input method has taken. Safari ends a composition before it reports that Enter. */
const COMPOSING = 229;

/** Whether this key sends, in which case it types nothing. A touch keyboard has no Shift+Enter, so there Enter breaks the line. */
export function sendsOnEnter(event: KeyboardEvent): boolean {
  const composing = event.nativeEvent.isComposing || event.keyCode === COMPOSING;
  const breaks = event.shiftKey || (matchMedia('(pointer: coarse)').matches && !event.ctrlKey && !event.metaKey);
  if (event.key !== 'Enter' || composing || breaks) return false;
  event.preventDefault();
  return true;
}
