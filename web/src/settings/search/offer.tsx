import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Globe, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { SEARCH_PROVIDERS } from '../../../../src/core/search-providers.ts';
import { useMe } from '../../api/account.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { toast, toastError } from '../../ui/toast.tsx';
import { searchQuery, useSaveSearch } from './queries.ts';

/** Offers an admin the keyless provider, until they have chosen a provider or none. `next` says what to do next. */
export function SearchOffer({ next = '' }: { next?: string }): ReactNode {
  const isAdmin = useMe().role === 'admin';
  const { data } = useQuery({ ...searchQuery, enabled: isAdmin });
  const save = useSaveSearch();
  if (data?.provider !== null || data.locked) return null;
  const choose = (provider: 'keyless' | 'none', said: string): void =>
    void save.mutateAsync({ provider }).then(() => toast(said), toastError);
  return (
    <aside
      aria-label="Web search"
      className="flex flex-wrap items-center gap-x-3 gap-y-2 rounded-xl border bg-sunken py-2.5 pr-2 pl-3.5 text-left"
    >
      <Globe className="text-muted max-sm:hidden" />
      <div className="min-w-0 flex-1 basis-64">
        <p className="font-medium text-sm">Let Quiver search the web?</p>
        <p className="text-[0.8125rem] text-muted">
          {SEARCH_PROVIDERS.keyless.audience}{' '}
          <Link to="/settings/$section" params={{ section: 'web' }} className="link">
            Other providers
          </Link>
        </p>
      </div>
      <div className="flex items-center justify-between gap-1 max-sm:w-full">
        <Button size="sm" busy={save.isPending} onClick={() => choose('keyless', `Web search is on. ${next}`.trim())}>
          Turn on search
        </Button>
        <IconButton
          icon={X}
          size="sm"
          label="Keep search off"
          onClick={() => choose('none', 'Web search stays off. Settings can turn it on.')}
        />
      </div>
    </aside>
  );
}
