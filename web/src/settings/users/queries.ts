import { queryOptions } from '@tanstack/react-query';
import { loginQuery } from '../../api/account.ts';
import { api, type ResponseOf } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';

type Listing = ResponseOf<'GET /api/users'>;
export type User = Listing['users'][number];
export type Giveable = Listing['families'][number];
export type Rights = Pick<User, 'role' | 'families'>;

export const usersQuery = queryOptions({ queryKey: ['users'], queryFn: () => api('GET /api/users') });

/** An admin who has just stepped down may no longer list the users. */
export async function refreshUsers(): Promise<void> {
  const { me } = await queryClient.fetchQuery({ ...loginQuery, staleTime: 0 });
  if (me?.role === 'admin') await queryClient.invalidateQueries(usersQuery);
}
