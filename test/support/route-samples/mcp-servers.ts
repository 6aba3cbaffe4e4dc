export default async (owner) => {
  const json = (name) => JSON.stringify({ [name]: { command: 'true', disabled: true } });
  // With its name taken, the preset fetches nothing.
  await owner.call('POST /api/mcp-servers', { json: json('playwright') });
  return {
    // The servers are all the admins', like the endpoints.
    ids: { 'mcp-servers': 'none' },
    inputs: {
      'POST /api/mcp-servers': { json: json('another') },
      'POST /api/mcp-servers/oauth/finish': { code: 'a', state: 'b' },
      'PATCH /api/mcp-servers/{name}': { trust: 'read_only' },
    },
    reads: [],
  };
};
