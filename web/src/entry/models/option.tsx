import { ChevronRight, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Card } from '../../ui/card.tsx';
import { Spinner } from '../../ui/progress.tsx';

export function Options({ children }: { children: ReactNode }): ReactNode {
  return <Card className="divide-y overflow-hidden">{children}</Card>;
}

interface OptionProps {
  icon: LucideIcon;
  title: string;
  badge?: ReactNode;
  busy?: boolean;
  onSelect(): void;
  children: ReactNode;
}

/** One way to a model. */
export function Option({ icon: Icon, title, badge, busy, onSelect, children }: OptionProps): ReactNode {
  return (
    <button
      type="button"
      aria-disabled={busy || undefined}
      onClick={busy ? undefined : onSelect}
      className="flex w-full items-center gap-3.5 px-4 py-3.5 text-left -outline-offset-2 transition-colors hover:bg-hover/50 focus-visible:rounded-xl"
    >
      <span className="grid size-9 shrink-0 place-items-center self-start rounded-lg bg-accent-tint text-accent">
        <Icon className="size-4.5" />
      </span>
      <span className="wrap-anywhere min-w-0 flex-1">
        <span className="flex flex-wrap items-center gap-x-2 font-medium">
          {title} {badge}
        </span>
        <span className="mt-0.5 block text-muted text-sm">{children}</span>
      </span>
      {busy ? <Spinner className="text-muted" /> : <ChevronRight className="text-muted" />}
    </button>
  );
}
