import { queryOptions } from '@tanstack/react-query';
import { api } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';

export type { ShownServer } from '../../../../src/surfaces/http/api/mcp-servers.ts';

export const serversQuery = queryOptions({
  queryKey: ['mcp-servers'],
  queryFn: () => api('GET /api/mcp-servers'),
  refetchInterval: ({ state }) => (state.data?.servers.some((server) => server.state === 'connecting') ? 500 : 5000),
});

export async function refreshServers(): Promise<void> {
  void queryClient.invalidateQueries({ queryKey: ['tools'] });
  await queryClient.invalidateQueries({ queryKey: serversQuery.queryKey });
}
