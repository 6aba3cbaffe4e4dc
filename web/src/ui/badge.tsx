import type { ReactNode } from 'react';

const TONES = {
  neutral: 'bg-hover text-muted',
  accent: 'bg-accent-tint text-accent',
  warn: 'bg-warn-tint text-warn',
  danger: 'bg-danger-tint text-danger',
};

export type Tone = keyof typeof TONES;

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={`inline-flex shrink-0 items-center gap-1 whitespace-nowrap rounded-md px-1.5 py-0.5 font-medium text-xs [&>svg]:size-3 ${TONES[tone]}`}
    >
      {children}
    </span>
  );
}
