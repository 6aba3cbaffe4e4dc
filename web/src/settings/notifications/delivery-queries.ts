import { queryOptions, useMutation } from '@tanstack/react-query';
import { api, type RequestOf } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';

export const deliveryQuery = queryOptions({
  queryKey: ['notice-settings'],
  queryFn: () => api('GET /api/notice-settings'),
  // A Telegram chat is paired from the phone, while this page stays open.
  refetchInterval: 5000,
});

export const useSaveDelivery = () =>
  useMutation({
    mutationFn: (body: RequestOf<'PATCH /api/notice-settings'>['body']) => api('PATCH /api/notice-settings', { body }),
    onSuccess: (settings) => queryClient.setQueryData(deliveryQuery.queryKey, settings),
  });
