import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';

export function LockReason({ reason, id }: { reason: string; id?: string }): ReactNode {
  return (
    <p id={id} className="flex items-start gap-1.5 text-[0.8125rem] text-ink">
      <Lock className="mt-0.75 size-3.25 text-muted" />
      <span className="wrap-anywhere first-letter:uppercase">{reason}</span>
    </p>
  );
}
