export default async (_owner) => ({
  ids: {},
  inputs: { 'POST /mcp': { jsonrpc: '2.0', id: 1, method: 'tools/list' } },
  reads: [],
});
