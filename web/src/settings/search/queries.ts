import { queryOptions, type UseMutationResult, useMutation } from '@tanstack/react-query';
import { api, type RequestOf, type ResponseOf } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';

export type SearchState = ResponseOf<'GET /api/web-search'>;
type Choice = RequestOf<'PUT /api/web-search'>['body'];

export const searchQuery = queryOptions({ queryKey: ['web-search'], queryFn: () => api('GET /api/web-search') });

export function useSaveSearch(): UseMutationResult<SearchState, Error, Choice> {
  return useMutation({
    mutationFn: (body: Choice) => api('PUT /api/web-search', { body }),
    onSuccess(state) {
      queryClient.setQueryData(searchQuery.queryKey, state);
      void queryClient.invalidateQueries({ queryKey: ['tools'] });
    },
  });
}
