import type { ReactNode } from 'react';
import { type Calendar, colorOf } from './queries.ts';

export function Dot({ calendar, className = '' }: { calendar?: Calendar; className?: string }): ReactNode {
  return <span className={`size-2.5 shrink-0 rounded-full ${className}`} style={{ background: colorOf(calendar) }} />;
}
