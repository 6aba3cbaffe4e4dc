import type { ReactNode } from 'react';
import { Badge } from '../ui/badge.tsx';
import type { Skill } from './queries.ts';

export function StatusBadge({ status, unreviewed }: Pick<Skill, 'status' | 'unreviewed'>): ReactNode {
  if (status === 'published') return <Badge tone="accent">Published</Badge>;
  if (status === 'bin') return <Badge tone="danger">In the bin</Badge>;
  return unreviewed ? <Badge tone="warn">Needs review</Badge> : <Badge>Draft</Badge>;
}
