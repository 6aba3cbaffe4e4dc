import { useQuery } from '@tanstack/react-query';
import { useRouter } from '@tanstack/react-router';
import { useEffect } from 'react';
import { inert } from '../../../src/core/inert.ts';
import type { ShownNotice } from '../../../src/surfaces/http/api/notices.ts';
import { toastError } from '../ui/toast.tsx';
import { linkOf, markRead, POLL_MS, unreadQuery } from './queries.ts';

const KEY = 'quiver-announced';

/** Browsers have notifications only on https and localhost. */
export const permission = (): NotificationPermission | 'unavailable' =>
  isSecureContext && 'Notification' in window ? Notification.permission : 'unavailable';

/** Those that are newer than any that a tab of this browser has taken. */
function take(notices: ShownNotice[]): Promise<ShownNotice[]> {
  return navigator.locks.request(KEY, async () => {
    const until = localStorage.getItem(KEY) ?? '';
    const fresh = notices.filter(({ at }) => at > until);
    if (fresh[0]) localStorage.setItem(KEY, fresh[0].at);
    return fresh.toReversed();
  });
}

/** Keeps the unread count fresh, and has the browser show each new notice. */
export function useAnnouncements(showList: (isShown: true) => void): void {
  const router = useRouter();
  const latest = useQuery({ ...unreadQuery, refetchInterval: POLL_MS, refetchIntervalInBackground: true }).data?.latest;
  useEffect(() => {
    if (!latest || permission() !== 'granted') return;
    function show(notice: ShownNotice): void {
      const shown = new Notification(inert(notice.title), { body: inert(notice.text), tag: notice.id });
      shown.onclick = () => {
        const link = linkOf(notice);
        window.focus();
        shown.close();
        if (link) Promise.all([router.navigate(link), markRead(notice.id)]).catch(toastError);
        else showList(true);
      };
    }
    // Android's browsers grant the permission and then refuse the constructor. The bell still shows the notice.
    take(latest)
      .then((fresh) => fresh.forEach(show))
      .catch(() => undefined);
  }, [latest, router, showList]);
}
