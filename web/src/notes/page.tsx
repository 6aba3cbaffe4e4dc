import type { ReactNode } from 'react';

export function NotesPage(): ReactNode {
  return null;
}
