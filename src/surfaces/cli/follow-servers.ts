import { isDeepStrictEqual } from 'node:util';
import type { App } from '../../app.ts';
import { savedServers } from '../../config/mcp-save.ts';
import { UsageError } from '../../core/errors.ts';
import type { McpServer } from '../../core/mcp.ts';
import { connectionsTo } from '../../tools/mcp/pool.ts';
import { warn } from './terminal/screen.ts';

const offerOf = (servers: McpServer[], { outside }: App): unknown =>
  connectionsTo(servers, outside).map(({ server, memo }) => [server, memo.read().lists]);

/** Gives the function that, between messages, brings the talk's tools in line with the MCP servers as they are now. */
export function followServers(talk: { app: App }): () => Promise<void> {
  let offer = offerOf(talk.app.config.facilities.mcp, talk.app);
  return async () => {
    const { app } = talk;
    const { home, facilities, secrets } = app.config;
    try {
      const mcp = savedServers(home);
      if (isDeepStrictEqual(offerOf(mcp, app), offer)) return;
      talk.app = await app.reopen({
        ...app.config,
        facilities: { ...facilities, mcp },
        secrets: [...new Set([...secrets, ...mcp.flatMap((server) => server.secrets)])],
      });
      offer = offerOf(mcp, talk.app);
      for (const warning of talk.app.warnings) if (!app.warnings.includes(warning)) warn(warning);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      warn(`${error.message} The MCP servers stay as they were.`);
    }
  };
}
