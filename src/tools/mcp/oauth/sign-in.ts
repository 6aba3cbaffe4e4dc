/** Signing in to a server: discovery, registration, and the authorization code flow with PKCE and a state that works once. */
import { randomBytes } from 'node:crypto';
import type { AuthOptions, OAuthClientProvider } from '@modelcontextprotocol/client';
import { messageOf, QuiverError, UsageError } from '../../../core/errors.ts';
import { type HttpAddress, type McpServer, masked } from '../../../core/mcp.ts';
import { keeper, type Outside } from '../../../core/outside.ts';
import { oneLine } from '../../../core/text.ts';
import { isLoopback, send } from '../../../host/http.ts';
import { oauthAddress } from './bearer.ts';
import { type Credentials, saveCredentials } from './credentials.ts';
import { guardedFetch } from './guarded-fetch.ts';

const VALID_MINUTES = 30;
const MAX_PENDING = 10;
const CHALLENGE_TIMEOUT_MS = 15_000;
/** By this the web app tells a return from an account's. */
const STATE_PREFIX = 'mcp.';

interface Flow extends Partial<Credentials> {
  server: McpServer;
  address: HttpAddress;
  redirectUri: string;
  state: string;
  endsAt: number;
  verifier?: string;
  destination?: URL;
}

/** By state. Each user has their own, so nobody can finish another's. */
const PENDING = keeper(() => {
  const byState = new Map<string, Flow>();
  return { byState, close: async () => byState.clear() };
});

/** Keeps all in `flow`, so that a sign-in that is abandoned leaves the earlier one working. */
function providerFor(flow: Flow): OAuthClientProvider {
  const keep = (found: Partial<Flow>): void => void Object.assign(flow, found);
  return {
    redirectUrl: flow.redirectUri,
    clientMetadata: {
      client_name: 'Quiver',
      redirect_uris: [flow.redirectUri],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => flow.state,
    clientInformation: () => flow.client,
    saveClientInformation: (client) => keep({ client }),
    tokens: () => undefined,
    saveTokens: (tokens) => keep({ tokens }),
    discoveryState: () => flow.discovery,
    saveDiscoveryState: (discovery) => keep({ discovery }),
    codeVerifier: () => flow.verifier ?? '',
    saveCodeVerifier: (verifier) => keep({ verifier }),
    redirectToAuthorization: (destination) => keep({ destination }),
  };
}

/** A server may name its metadata and its scopes only in the answer to a request that has no token. */
async function challengeOf({ url, headers }: HttpAddress): Promise<Pick<AuthOptions, 'resourceMetadataUrl' | 'scope'>> {
  const { extractWWWAuthenticateParams } = await import('@modelcontextprotocol/client');
  const response = await send(new URL(url), {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
    signal: AbortSignal.timeout(CHALLENGE_TIMEOUT_MS),
  });
  response.destroy();
  const challenge = { 'www-authenticate': response.headers['www-authenticate'] ?? '' };
  return extractWWWAuthenticateParams(new Response(null, { headers: challenge }));
}

async function advance(flow: Flow, outside: Outside, returned?: Pick<AuthOptions, 'authorizationCode' | 'iss'>) {
  const { server, address } = flow;
  try {
    const { auth } = await import('@modelcontextprotocol/client');
    const { resourceMetadataUrl, scope } = returned ? {} : await challengeOf(address);
    await auth(providerFor(flow), {
      ...{ ...returned, resourceMetadataUrl, serverUrl: address.url },
      scope: address.oauth?.scope ?? scope,
      fetchFn: guardedFetch(address, outside),
    });
  } catch (error) {
    const cause = oneLine(masked(server, messageOf(error)), 300).replace(/\.$/, '');
    const fix = /regist/i.test(cause) ? ' Register a client with it, and set "oauth": {"client_id": …}.' : '';
    throw new QuiverError(`Cannot sign in to ${server.name}: ${cause}.${fix}`);
  }
}

/** The address at which the user signs in. */
export async function beginSignIn(server: McpServer, redirectUri: string, outside: Outside): Promise<string> {
  const address = oauthAddress(server);
  if (!address) {
    const why = server.problem ?? 'only a server with a URL and no Authorization header has a sign-in';
    throw new UsageError(`Cannot sign in to ${server.name}: ${why}.`);
  }
  const { client_id, client_secret } = address.oauth ?? {};
  const flow: Flow = {
    ...{ server, address, redirectUri },
    state: STATE_PREFIX + randomBytes(32).toString('base64url'),
    endsAt: Date.now() + VALID_MINUTES * 60_000,
    client: client_id ? { client_id, client_secret } : undefined,
  };
  await advance(flow, outside);
  const { destination: url } = flow;
  if (!url || !(url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)))) {
    throw new QuiverError(`Cannot sign in to ${server.name}: its sign-in page is not at an https address.`);
  }
  const { byState } = outside.keep(PENDING);
  byState.set(flow.state, flow);
  for (const old of [...byState.keys()].slice(0, -MAX_PENDING)) byState.delete(old);
  return url.href;
}

/** Gives the server that was signed in to. */
export async function finishSignIn(
  { code, state, iss }: { code: string; state: string; iss?: string },
  outside: Outside,
): Promise<McpServer> {
  const { byState } = outside.keep(PENDING);
  const flow = byState.get(state);
  byState.delete(state);
  if (!flow || flow.endsAt < Date.now()) throw new UsageError('That sign-in is over, or was not yours. Start again.');
  await advance(flow, outside, { authorizationCode: code, iss });
  const { server, discovery, client, tokens } = flow;
  if (!discovery || !client || !tokens) throw new QuiverError(`Cannot sign in to ${server.name}: no token came back.`);
  saveCredentials(server, outside, { discovery, client, tokens });
  return server;
}
