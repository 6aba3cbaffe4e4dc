import { useMutation } from '@tanstack/react-query';
import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { api } from '../api/client.ts';
import { Callout } from '../ui/callout.tsx';
import { messageOf } from '../ui/notes.tsx';
import { refreshContacts } from './queries.ts';

const POLL_MS = 65_000;

export interface Syncing {
  isBusy: boolean;
  problems: string[];
  conflicts: string[];
  /** Without `now` it only asks how things stand, where a sync has just been made. */
  run(now: boolean): void;
}

/** Syncs while the page is open. The server tells of a conflict only once, so they are collected here. */
export function useSyncing(): Syncing {
  const [problems, setProblems] = useState<string[]>([]);
  const [conflicts, setConflicts] = useState<string[]>([]);
  const { mutate, isPending } = useMutation({
    mutationFn: (now: boolean) => api('POST /api/contacts/sync', { body: { now } }),
    onSuccess(report) {
      setProblems(report.problems);
      setConflicts((earlier) => [...earlier, ...report.conflicts]);
      void refreshContacts();
    },
    onError: (error) => setProblems([`The contacts could not be synced. ${messageOf(error)}`]),
  });
  useEffect(() => {
    mutate(false);
    const timer = setInterval(() => document.hidden || mutate(false), POLL_MS);
    return () => clearInterval(timer);
  }, [mutate]);
  return { isBusy: isPending, problems, conflicts, run: mutate };
}

export function SyncWarnings({ syncing: { conflicts, problems } }: { syncing: Syncing }): ReactNode {
  return (
    <div role="status" className="flex flex-col gap-2 empty:hidden">
      {[...new Set([...conflicts, ...problems])].map((text) => (
        <Callout key={text} icon={TriangleAlert} tone="warn">
          {text}
        </Callout>
      ))}
    </div>
  );
}
