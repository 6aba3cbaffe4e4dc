import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import { InvalidGrantError, InvalidTokenError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import { mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { onTestFinished } from 'vitest';

/** The SDK's demonstration, with refresh tokens that work once. */
class Provider extends DemoInMemoryAuthProvider {
  refreshTokens = new Set();
  #withRefresh(tokens) {
    const refresh_token = randomUUID();
    this.refreshTokens.add(refresh_token);
    return { ...tokens, refresh_token };
  }
  async exchangeAuthorizationCode(client, code) {
    return this.#withRefresh(await super.exchangeAuthorizationCode(client, code));
  }
  async exchangeRefreshToken(client, token) {
    if (!this.refreshTokens.delete(token)) throw new InvalidGrantError('Spent');
    const access_token = randomUUID();
    this.tokens.set(access_token, { clientId: client.client_id, scopes: [], expiresAt: Date.now() + 3_600_000 });
    return this.#withRefresh({ access_token, token_type: 'bearer' });
  }
  verifyAccessToken(token) {
    return super.verifyAccessToken(token).catch(() => Promise.reject(new InvalidTokenError('Expired')));
  }
}

async function listening() {
  const app = createMcpExpressApp();
  const requests = [];
  app.use((request, _, next) => {
    requests.push({ path: request.path, authorization: request.headers.authorization });
    next();
  });
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { app, requests, origin: `http://127.0.0.1:${server.address().port}` };
}

/** An MCP server with the tool `whoami`, behind the SDK's OAuth server, which is on another port if `apart`. */
export async function startOAuthMcp({ apart = false } = {}) {
  const resource = await listening();
  const issuer = apart ? await listening() : resource;
  const url = `${resource.origin}/mcp`;
  const provider = new Provider((asked) => asked?.href === url);
  issuer.app.use(mcpAuthRouter({ provider, issuerUrl: new URL(issuer.origin), resourceServerUrl: new URL(url) }));
  // Only the challenge says where this is.
  resource.app.get('/about', (_, response) =>
    response.json({ resource: url, authorization_servers: [`${issuer.origin}/`] }),
  );
  const guard = requireBearerAuth({ verifier: provider, resourceMetadataUrl: `${resource.origin}/about` });
  resource.app.post(['/mcp', '/other'], guard, async (request, response) => {
    const server = new McpServer({ name: 'guarded', version: '1' });
    server.registerTool('whoami', { description: 'Says who you are' }, ({ authInfo }) => ({
      content: [{ type: 'text', text: `You are client ${authInfo.clientId}, by ${authInfo.token}` }],
    }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  resource.app.all('/mcp', (_, response) => response.sendStatus(405));
  return { url, provider, resource, issuer };
}
