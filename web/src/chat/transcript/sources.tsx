import type { ReactNode } from 'react';
import type { Turn } from '../state/turns.ts';

export function Sources(_: { turn: Turn }): ReactNode {
  return null;
}
