import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { BellIcon, Settings, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.ts';
import { Button, IconButton, iconButtonClass } from '../ui/button.tsx';
import { Modal } from '../ui/dialog.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { EmptyState } from '../ui/notes.tsx';
import { toastError } from '../ui/toast.tsx';
import { permission } from './announce.ts';
import { NoticeRow } from './notice-row.tsx';
import { POLL_MS, refreshNotices, unreadQuery } from './queries.ts';

const PAGE = 25;

export function NoticePanel({ onClose }: { onClose(): void }): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  const [allowed, setAllowed] = useState(permission);
  const unread = useQuery(unreadQuery).data?.count ?? 0;
  const query = useQuery({
    queryKey: ['notices', 'list', limit],
    queryFn: () => api('GET /api/notices', { query: { limit } }),
    placeholderData: keepPreviousData,
    refetchInterval: POLL_MS,
  });
  const readAll = useMutation({
    mutationFn: () => api('POST /api/notices/read'),
    onError: toastError,
    onSettled: refreshNotices,
  });
  return (
    <Modal
      label="Notices"
      onClose={onClose}
      className="h-dvh max-h-none w-[min(26rem,100vw)] max-w-none animate-slide bg-card pt-[env(safe-area-inset-top)] pb-[env(safe-area-inset-bottom)] sm:border-r"
    >
      <div className="flex h-full flex-col">
        <div className="flex h-13 shrink-0 items-center gap-1 border-b pr-2 pl-4">
          <h2 className="flex-1 font-semibold text-[1.0625rem] tracking-tight">Notices</h2>
          {unread > 0 && (
            <Button size="sm" variant="ghost" busy={readAll.isPending} onClick={() => readAll.mutate()}>
              Mark all as read
            </Button>
          )}
          <Link
            to="/settings/$section"
            params={{ section: 'notifications' }}
            aria-label="Notification settings"
            title="Notification settings"
            onClick={onClose}
            className={iconButtonClass()}
          >
            <Settings className="size-4.5" />
          </Link>
          <IconButton icon={X} label="Close" data-autofocus onClick={onClose} />
        </div>
        {allowed === 'default' && (
          <div className="flex items-center gap-3 border-b bg-side px-4 py-2.5 text-muted text-sm">
            <p className="flex-1">This browser can tell you of new notices.</p>
            <Button size="sm" onClick={() => Notification.requestPermission().then(setAllowed)}>
              Turn on
            </Button>
          </div>
        )}
        <div className="relative flex min-h-0 flex-1 flex-col overflow-y-auto">
          <Loaded query={query}>
            {({ notices, total }) =>
              total === 0 ? (
                <EmptyState icon={BellIcon} title="Nothing yet">
                  Reminders and the results of scheduled tasks arrive here.
                </EmptyState>
              ) : (
                <>
                  <ul className="divide-y">
                    {notices.map((notice) => (
                      <NoticeRow key={notice.id} notice={notice} onLeave={onClose} />
                    ))}
                  </ul>
                  {notices.length < total && (
                    <Button className="m-4" onClick={() => setLimit(limit + PAGE)}>
                      Show older
                    </Button>
                  )}
                </>
              )
            }
          </Loaded>
        </div>
      </div>
    </Modal>
  );
}
