export default async (_owner) => ({
  ids: {},
  // With no address, the test search fails before any request is made.
  inputs: { 'PUT /api/web-search': { provider: 'none' }, 'POST /api/web-search/test': { provider: 'searxng' } },
  reads: [],
});
