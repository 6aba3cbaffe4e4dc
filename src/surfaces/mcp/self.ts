/**
 * Whether the client is a Quiver. One is not offered the tools of this one's MCP servers, and none is started for it,
 * so a Quiver that is among its own servers, or two that name each other, cannot loop.
 */
export const isQuiver = (client: string): boolean => /^quiver(-agent)?$/i.test(client);
