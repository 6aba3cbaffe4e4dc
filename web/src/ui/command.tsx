import type { ReactNode } from 'react';

/** A command within a sentence. */
export function Command({ children }: { children: string }): ReactNode {
  return (
    <code className="whitespace-nowrap rounded-md bg-hover px-1.25 py-0.5 text-[0.875em] text-ink">{children}</code>
  );
}
