import { queryOptions } from '@tanstack/react-query';
import { api } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';

export type { Account, Check, Outcome } from '../../../../src/surfaces/http/api/accounts.ts';

export const accountsQuery = queryOptions({
  queryKey: ['items', 'accounts', 'settings'],
  queryFn: () => api('GET /api/accounts'),
});

/** Mail, calendars and contacts all depend on the accounts. */
export const refreshAccounts = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['items'] });
