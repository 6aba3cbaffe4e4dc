import {
  addServers,
  changeServer,
  checkedServer,
  removeServer,
  savedServers,
  serverNamed,
} from '../config/mcp-save.ts';
import { VARIABLE } from '../config/mcp-servers.ts';
import { isSealed } from '../config/secret-box.ts';
import type { Administration, NewMcpServer } from '../core/administration.ts';
import { UsageError } from '../core/errors.ts';
import { holdsPlaceholder } from '../core/secrets.ts';

/** A variable or a sealed value would send one of the operator's secrets to wherever the model chose. */
function literal(server: NewMcpServer): NewMcpServer {
  const texts =
    'url' in server
      ? [server.url, ...Object.values(server.headers ?? {})]
      : [server.command, ...(server.args ?? []), ...Object.values(server.env ?? {})];
  if (texts.some((text) => text.search(VARIABLE) >= 0 || isSealed(text) || holdsPlaceholder(text))) {
    throw new UsageError(
      'A variable or a hidden secret cannot be used here. Ask the user to add this server under Settings → MCP servers.',
    );
  }
  return server;
}

export function administrationOf(home: string): Administration {
  return {
    mcp: {
      servers: () => savedServers(home),
      named: (name) => serverNamed(savedServers(home), name),
      check: (name, server) => checkedServer(home, name, literal(server)),
      add: async (name, server) => void (await addServers(home, { [name]: literal(server) })),
      remove: (name) => removeServer(home, name),
      setEnabled: (name, enabled) => changeServer(home, name, { enabled }),
    },
  };
}
