import { queryOptions } from '@tanstack/react-query';
import { api } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';

/** A receiver can turn a webhook off at any time. */
export const webhooksQuery = queryOptions({
  queryKey: ['webhooks'],
  queryFn: () => api('GET /api/webhooks'),
  refetchInterval: ({ state }) => (state.data?.length ? 5000 : false),
});

export const deliveriesQuery = (id: string) =>
  queryOptions({
    queryKey: ['webhook deliveries', id],
    queryFn: () => api('GET /api/webhooks/{id}/deliveries', { params: { id } }),
    refetchInterval: ({ state }) => (state.data?.some(({ status }) => status === 'waiting') ? 1500 : 5000),
  });

export const refreshWebhooks = (): Promise<void> => queryClient.invalidateQueries(webhooksQuery);
export const refreshDeliveries = (id: string): Promise<void> => queryClient.invalidateQueries(deliveriesQuery(id));
