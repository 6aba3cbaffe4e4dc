import { useMutation } from '@tanstack/react-query';
import { Check } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { plural } from '../../../src/core/text.ts';
import type { Document } from '../../../src/surfaces/http/api/documents.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/notes.tsx';
import { Difference } from './difference.tsx';
import type { Draft } from './draft.ts';

export function Suggestions({ draft, saved: { id, suggestions } }: { draft: Draft; saved: Document }): ReactNode {
  const heading = useRef<HTMLElement>(null);
  const settle = useMutation({
    mutationFn: ({ suggestion, verdict }: { suggestion: string; verdict: 'accept' | 'reject' }) =>
      draft.change(() =>
        api('POST /api/documents/{id}/suggestions/{suggestion}', { params: { id, suggestion }, body: { verdict } }),
      ),
    // The button that had the focus is about to go.
    onMutate: () => heading.current?.focus({ preventScroll: true }),
    onError: () => draft.refresh().catch(() => undefined),
  });
  if (suggestions.length === 0) return null;
  const action = (suggestion: string, verdict: 'accept' | 'reject') => ({
    busy: settle.isPending && settle.variables.suggestion === suggestion && settle.variables.verdict === verdict,
    onClick: () => settle.mutate({ suggestion, verdict }),
  });
  return (
    <details open className="shrink-0 border-t bg-sunken text-sm">
      <summary ref={heading} className="px-4 py-2.5 font-medium -outline-offset-2 marker:text-muted">
        {plural(suggestions.length, 'suggestion')}
      </summary>
      <div className="relative flex max-h-[34dvh] flex-col gap-2 overflow-y-auto px-3 pb-3">
        <ErrorNote error={settle.error} />
        <ul aria-label="Suggestions" className="flex flex-col gap-2">
          {suggestions.map(({ id: suggestion, find, replace, reason, stale }) => (
            <li key={suggestion} className="rounded-xl border bg-card px-3.5 py-2.5">
              <Difference before={find} after={replace} />
              <div className="mt-1.5 flex flex-wrap items-center justify-end gap-x-1.5 gap-y-1">
                <p
                  dir="auto"
                  className={`wrap-anywhere min-w-32 flex-1 text-[0.8125rem] ${stale ? 'text-warn' : 'text-muted'}`}
                >
                  {stale ? 'The text has changed, and this no longer fits it.' : reason}
                </p>
                <Button size="sm" variant="ghost" {...action(suggestion, 'reject')}>
                  {stale ? 'Dismiss' : 'Reject'}
                </Button>
                {!stale && (
                  <Button size="sm" icon={Check} {...action(suggestion, 'accept')}>
                    Accept
                  </Button>
                )}
              </div>
            </li>
          ))}
        </ul>
      </div>
    </details>
  );
}
