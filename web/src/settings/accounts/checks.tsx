import { CircleAlert, CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Check } from './queries.ts';

const show = (list: HTMLElement | null): void => void list?.scrollIntoView({ block: 'nearest' });

/** How each server answered. */
export function Checks({ checks }: { checks: Check[] | undefined }): ReactNode {
  if (!checks) return null;
  return (
    <div
      ref={show}
      role="status"
      className="flex scroll-mb-20 flex-col gap-1.5 rounded-lg bg-sunken px-3 py-2.5 text-[0.8125rem]"
    >
      {checks.map(({ protocol, ok, detail }) => (
        <p key={protocol} className={`flex items-start gap-2 ${ok ? 'text-muted' : 'text-danger'}`}>
          {ok ? <CircleCheck className="mt-0.5 text-accent" /> : <CircleAlert className="mt-0.5" />}
          <span className="wrap-anywhere min-w-0 flex-1">
            <span className="font-medium">
              {protocol} {ok ? 'works' : 'failed'}:
            </span>{' '}
            {detail}
          </span>
        </p>
      ))}
    </div>
  );
}
