import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ErrorNote } from './notes.tsx';
import { Loading } from './progress.tsx';

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  label?: string;
  children(data: Data): ReactNode;
}

/** A query's data, once there is some. A failure to refresh it is shown above what was there. */
export function Loaded<Data>({ query, label, children }: LoadedProps<Data>): ReactNode {
  return (
    <>
      <ErrorNote error={query.error} onRetry={query.refetch} />
      {query.isPending && <Loading label={label} />}
      {query.data !== undefined && children(query.data)}
    </>
  );
}
