import { useMutation } from '@tanstack/react-query';
import { CloudOff, Info, RefreshCw, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { Scrollable } from '../ui/scrollable.tsx';
import { useStore } from '../ui/store.ts';
import { toast, toastError } from '../ui/toast.tsx';
import { notice, notices, refreshCalendar } from './queries.ts';

export function SyncButton(): ReactNode {
  const { mutate, isPending } = useMutation({
    mutationFn: () => api('POST /api/calendar/sync'),
    onSuccess(sync) {
      notice({ sync });
      if (sync.problems.length === 0) toast('Your calendars are in sync.');
    },
    onError: toastError,
    onSettled: refreshCalendar,
  });
  return (
    <IconButton
      icon={RefreshCw}
      label={isPending ? 'Syncing…' : 'Sync now'}
      className={isPending ? '*:animate-spin' : ''}
      onClick={() => isPending || mutate()}
    />
  );
}

/** What keeps a calendar from syncing, what is in doubt in the days shown, and what a sync or a save had to tell. */
export function Notices({ problems, remarks }: { problems: string[]; remarks: string[] }): ReactNode {
  const told = useStore(notices);
  if (problems.length + remarks.length + told.length === 0) return null;
  return (
    <Scrollable className="max-h-[30dvh] shrink-0">
      <div role="status" className="flex flex-col gap-1.5">
        {problems.map((text) => (
          <Callout key={text} icon={CloudOff} tone="warn">
            {text}
          </Callout>
        ))}
        {told.map((text) => (
          <Callout key={text} icon={TriangleAlert} tone="warn">
            <Button
              size="sm"
              className="float-right -my-1.5 -mr-2.5 ml-3"
              onClick={() => notices.set(told.filter((it) => it !== text))}
            >
              Dismiss
            </Button>
            {text}
          </Callout>
        ))}
        {remarks.map((text) => (
          <Callout key={text} icon={Info}>
            {text}
          </Callout>
        ))}
      </div>
    </Scrollable>
  );
}
