import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

const TONES = { neutral: 'border bg-sunken text-muted', warn: 'bg-warn-tint text-warn' };

interface CalloutProps {
  icon: LucideIcon;
  tone?: keyof typeof TONES;
  children: ReactNode;
}

/** Something to know before going on. */
export function Callout({ icon: Icon, tone = 'neutral', children }: CalloutProps): ReactNode {
  return (
    <div className={`flex items-start gap-2.5 rounded-xl px-3.5 py-2.5 text-sm ${TONES[tone]}`}>
      <Icon className="mt-0.5" />
      <p className="wrap-anywhere min-w-0 flex-1">{children}</p>
    </div>
  );
}
