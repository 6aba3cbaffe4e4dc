import type { ReactNode } from 'react';

export function MemoryPage(): ReactNode {
  return null;
}
