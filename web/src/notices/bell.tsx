import { useQuery } from '@tanstack/react-query';
import { BellIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../ui/button.tsx';
import { unreadQuery } from './queries.ts';

export function Bell({ onClick, onlyUnread }: { onClick(): void; onlyUnread?: boolean }): ReactNode {
  const count = useQuery(unreadQuery).data?.count ?? 0;
  if (onlyUnread && count === 0) return null;
  return (
    <span className="relative flex">
      <IconButton icon={BellIcon} label={count > 0 ? `Notices, ${count} unread` : 'Notices'} onClick={onClick} />
      {count > 0 && (
        <span
          aria-hidden
          className="pointer-events-none absolute top-0.5 right-0 grid h-4 min-w-4 place-items-center rounded-full bg-accent px-1 font-semibold text-[0.625rem] text-on-accent tabular-nums leading-none"
        >
          {count > 99 ? '99+' : count}
        </span>
      )}
    </span>
  );
}
