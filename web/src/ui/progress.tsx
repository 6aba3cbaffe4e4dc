import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';

export function Spinner({ className = '' }: { className?: string }): ReactNode {
  return <LoaderCircle className={`animate-spin ${className}`} />;
}

/** Stands in for a page or a list that is on its way. */
export function Loading({ label = 'Loading…' }: { label?: string }): ReactNode {
  return (
    <div role="status" className="flex flex-1 items-center justify-center gap-2 p-8 text-muted text-sm">
      <Spinner />
      {label}
    </div>
  );
}

/** `value` runs from 0 to 1. Without it, the bar only shows that work is going on. */
export function Progress({ label, value }: { label: string; value?: number }): ReactNode {
  const percent = value === undefined ? undefined : Math.round(Math.min(1, Math.max(0, value)) * 100);
  return (
    <div role="progressbar" aria-label={label} aria-valuenow={percent} className="h-1.5 rounded-full bg-hover">
      <div
        className={`h-full rounded-full bg-accent transition-[width] ${percent === undefined ? 'animate-pulse opacity-50' : ''}`}
        style={{ width: `${percent ?? 100}%` }}
      />
    </div>
  );
}
