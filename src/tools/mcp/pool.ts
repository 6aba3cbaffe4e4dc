import type { McpServer } from '../../core/mcp.ts';
import { keeper, type Outside } from '../../core/outside.ts';
import { Connection, fingerprintOf } from './connection.ts';

const POOL = keeper(() => {
  const connections = new Map<string, Connection>();
  const leaving = new Set<Promise<void>>();
  function retire(name: string): void {
    const gone = connections.get(name)?.retire();
    connections.delete(name);
    if (gone) leaving.add(gone);
    void gone?.then(() => leaving.delete(gone));
  }
  async function close(): Promise<void> {
    for (const name of [...connections.keys()]) retire(name);
    await Promise.all(leaving);
  }
  return { connections, retire, close };
});

/** This user's connection to `server`. Getting it starts nothing, but ends one that had another address. */
export function connectionTo(server: McpServer, outside: Outside): Connection {
  const { connections, retire } = outside.keep(POOL);
  const present = connections.get(server.name);
  const isUsable = ({ enabled, problem }: McpServer): boolean => enabled && !problem;
  if (present?.fingerprint === fingerprintOf(server) && isUsable(present.server) === isUsable(server)) {
    present.server = server;
    return present;
  }
  retire(server.name);
  const connection = new Connection(server, outside);
  connections.set(server.name, connection);
  return connection;
}

/** This user's connections to `servers`. Those to any other server are ended. */
export function connectionsTo(servers: McpServer[], outside: Outside): Connection[] {
  const { connections, retire } = outside.keep(POOL);
  for (const name of [...connections.keys()]) if (!servers.some((server) => server.name === name)) retire(name);
  return servers.map((server) => connectionTo(server, outside));
}
