import type { ReactNode } from 'react';

export function SpeechSettings(): ReactNode {
  return null;
}
