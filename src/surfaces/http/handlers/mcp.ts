import type { App } from '../../../app.ts';
import { QuiverError } from '../../../core/errors.ts';
import type { User } from '../../../core/user.ts';
import type { McpEndpoint } from '../../mcp/endpoint.ts';
import type { Host } from '../../mcp/guest.ts';
import { isQuiver } from '../../mcp/self.ts';
import type { mcpRoutes } from '../api/mcp.ts';
import { HttpError } from '../failure.ts';
import type { Handlers, Server, SignedIn } from '../handler.ts';
import { tokenOf } from '../sign-in.ts';

const endpoints = new WeakMap<Server, Promise<McpEndpoint>>();

async function openEndpoint({ closing }: Server): Promise<McpEndpoint> {
  const endpoint = new (await import('../../mcp/endpoint.ts')).McpEndpoint();
  closing.addEventListener('abort', () => void endpoint.close());
  return endpoint;
}

/** A session outlives the request that began it, so the token and the rights are read anew at each use. */
function hostFor(server: Server, userId: string, token: string, allow: string[]): Host {
  const { store } = server;
  const openedAs = new WeakMap<App, User>();
  async function holder(): Promise<User> {
    const user = (await store.credentials.holderOf('token', token)) && (await store.users.find({ id: userId }));
    if (!user) throw new QuiverError('The API token has been revoked.');
    return user;
  }
  return {
    async open(client) {
      const user = await holder();
      const app = await server.open(user, { surface: 'mcp', allow, builtinOnly: isQuiver(client) });
      openedAs.set(app, user);
      return app;
    },
    async recheck(app) {
      const [before, now] = [openedAs.get(app), await holder()];
      if (JSON.stringify(before) === JSON.stringify(now)) return;
      // A call may have handed its rights down, so the loss of any tool stops it.
      const { toolbox } = await server.open(now, { builtinOnly: true });
      const lost = app.toolbox.permitted.some(({ name }) =>
        toolbox.status.some((it) => it.name === name && !it.permitted),
      );
      if (lost || before?.role !== now.role || now.toolsOff.some((entry) => !before.toolsOff.includes(entry)))
        throw new QuiverError("The user's rights were narrowed during the call.");
      openedAs.set(app, now);
    },
    lend: ({ config, modelFacts: facts }, signal) =>
      server.models.lend(config, { signal, facts, onProgress: () => undefined }),
    howToAllow: (tool) =>
      `The user can approve it in advance by ending the address in this client's settings with /mcp?allow=${[...allow, tool].join(',')}`,
  };
}

async function speak({ server, context, user }: SignedIn, body?: unknown, allowed = ''): Promise<Response> {
  const endpoint = endpoints.get(server) ?? openEndpoint(server);
  endpoints.set(server, endpoint);
  const token = tokenOf(context) ?? '';
  const allow = allowed.split(',').flatMap((entry) => entry.trim() || []);
  return (await endpoint).handle(context.req.raw, body, {
    userId: user.id,
    token,
    allow,
    host: hostFor(server, user.id, token, allow),
  });
}

export const mcpHandlers: Handlers<keyof typeof mcpRoutes> = {
  'POST /mcp': (request) => speak(request, request.body, request.query.allow),
  'GET /mcp': () => Promise.reject(new HttpError(405, 'Send MCP messages by POST.', { allow: 'POST, DELETE' })),
  'DELETE /mcp': (request) => speak(request),
};
