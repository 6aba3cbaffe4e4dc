import { useEffect, useState } from 'react';

const TYPING_PAUSE_MS = 200;

/** What has been typed into a search box, once the typing pauses. */
export function usePaused(typed: string): string {
  const [words, setWords] = useState(typed.trim());
  useEffect(() => {
    const timer = setTimeout(() => setWords(typed.trim()), typed ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [typed]);
  return words;
}
