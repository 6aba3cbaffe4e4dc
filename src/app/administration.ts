import {
  addServers,
  changeServer,
  checkedServer,
  removeServer,
  savedServers,
  serverNamed,
} from '../config/mcp-save.ts';
import { VARIABLE } from '../config/mcp-servers.ts';
import { privateFolder } from '../config/paths.ts';
import { isSealed } from '../config/secret-box.ts';
import type { Administration, NewMcpServer } from '../core/administration.ts';
import { UsageError } from '../core/errors.ts';
import { mcpFamily } from '../core/mcp.ts';
import { holdsPlaceholder } from '../core/secrets.ts';
import type { Store } from '../store/index.ts';
import { forgetCredentials } from '../tools/mcp/oauth/credentials.ts';
import { setupOf } from '../tools/mcp/setup.ts';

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

/** Also takes from every user their sign-in to it, their grants for its tools and the gift of its family. */
export async function removeForAll(store: Store, home: string, name: string): Promise<void> {
  const server = serverNamed(savedServers(home), name);
  await removeServer(home, name);
  const [family, setup] = [mcpFamily(server).name, setupOf(server)];
  const isShared = savedServers(home).some((other) => mcpFamily(other).name === family);
  for (const { id, families } of await store.users.list()) {
    forgetCredentials(server, { folder: privateFolder(home, id) });
    const { grants } = store.of(id);
    for (const grant of await grants.list()) if (grant.target.endsWith(`(${setup})`)) await grants.revoke(grant.id);
    if (families.includes(family) && !isShared)
      await store.users.update(id, { families: families.filter((it) => it !== family) });
  }
}

export function administrationOf(store: Store, home: string): Administration {
  return {
    mcp: {
      servers: () => savedServers(home),
      named: (name) => serverNamed(savedServers(home), name),
      check: (name, server) => checkedServer(home, name, literal(server)),
      add: async (name, server) => void (await addServers(home, { [name]: literal(server) })),
      remove: (name) => removeForAll(store, home, name),
      setEnabled: (name, enabled) => changeServer(home, name, { enabled }),
    },
  };
}
