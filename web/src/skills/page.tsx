import type { ReactNode } from 'react';

export function SkillsPage(): ReactNode {
  return null;
}
