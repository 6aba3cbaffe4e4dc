import { CircleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button.tsx';

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Renders nothing without an error, so a query's or a mutation's `error` can be passed as it is. */
export function ErrorNote({ error, onRetry }: { error: unknown; onRetry?(): void }): ReactNode {
  if (!error) return null;
  return (
    <div role="alert" className="flex items-start gap-2.5 rounded-xl bg-danger-tint px-3.5 py-2.5 text-danger text-sm">
      <CircleAlert className="mt-0.5" />
      <p className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap">{messageOf(error)}</p>
      {onRetry && (
        <Button size="sm" className="-my-1.5 -mr-2.5 self-center" onClick={() => onRetry()}>
          Try again
        </Button>
      )}
    </div>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, action }: EmptyStateProps): ReactNode {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center px-4 py-10 text-center">
      <span className="mb-3 grid size-10 place-items-center rounded-xl bg-hover text-muted">
        <Icon className="size-5" />
      </span>
      <p className="font-medium">{title}</p>
      {children && <p className="wrap-anywhere mt-1 text-muted text-sm">{children}</p>}
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}
