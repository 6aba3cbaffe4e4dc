import { useState } from 'react';
import { useMe } from '../api/account.ts';

/** Text that is being typed. It survives a search that hides its row, leaving the page, and a reload of the tab. */
export function useTyping(name: string): [string | undefined, (text: string | undefined) => void] {
  const key = `quiver.memory.${useMe().id}.${name}`;
  const [text, setText] = useState(() => sessionStorage.getItem(key) ?? undefined);
  function type(next: string | undefined): void {
    setText(next);
    try {
      if (next) sessionStorage.setItem(key, next);
      else sessionStorage.removeItem(key);
    } catch {
      // Storage is full, so this text lasts only while it is in view.
    }
  }
  return [text, type];
}
