import type { ReactNode } from 'react';

export function DocumentsPage(): ReactNode {
  return null;
}
