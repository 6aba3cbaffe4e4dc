/** The tokens of a connection. It refreshes them, but never starts a sign-in, so no run waits for one. */
import type { AuthProvider } from '@modelcontextprotocol/client';
import { Fixable, messageOf, QuiverError } from '../../../core/errors.ts';
import { type HttpAddress, type McpServer, quoted } from '../../../core/mcp.ts';
import type { Outside } from '../../../core/outside.ts';
import { oneLine } from '../../../core/text.ts';
import { credentialsOf, credentialsPath, forgetCredentials, saveCredentials } from './credentials.ts';
import { guardedFetch } from './guarded-fetch.ts';

const LOCK_WAIT_MS = 45_000;
const FINAL = ['invalid_grant', 'invalid_client', 'unauthorized_client'];

export class SignInNeeded extends Fixable {
  constructor({ name }: McpServer) {
    const app = 'Sign in under Settings → MCP servers';
    super('It needs a sign-in', {
      terminal: `${app}, or run: quiver mcp login ${quoted(name)}`,
      app: `${app}.`,
    });
  }
}

/** The address of a server that OAuth applies to, which one with an Authorization header of its own is not. */
export function oauthAddress({ address, problem }: McpServer): HttpAddress | undefined {
  if (problem || !('url' in address)) return undefined;
  return Object.keys(address.headers).some((name) => /^authorization$/i.test(name)) ? undefined : address;
}

async function refresh(server: McpServer, address: HttpAddress, outside: Outside, refused?: string): Promise<void> {
  const credentials = credentialsOf(server, outside);
  if (credentials && credentials.tokens.access_token !== refused) return;
  if (!credentials?.tokens.refresh_token) throw new SignInNeeded(server);
  const { refreshAuthorization, OAuthError } = await import('@modelcontextprotocol/client');
  const { discovery, client } = credentials;
  try {
    const tokens = await refreshAuthorization(discovery.authorizationServerUrl, {
      metadata: discovery.authorizationServerMetadata,
      clientInformation: client,
      refreshToken: credentials.tokens.refresh_token,
      resource: discovery.resourceMetadata?.resource,
      fetchFn: guardedFetch(address, outside),
    });
    saveCredentials(server, outside, { ...credentials, tokens });
  } catch (error) {
    if (!(error instanceof OAuthError && FINAL.includes(error.code))) {
      throw new QuiverError(`Its sign-in could not be renewed: ${oneLine(messageOf(error), 200)}`);
    }
    forgetCredentials(server, outside);
    throw new SignInNeeded(server);
  }
}

export function bearerFor(server: McpServer, outside: Outside): AuthProvider | undefined {
  const address = oauthAddress(server);
  if (!address) return undefined;
  let sent: string | undefined;
  return {
    async token() {
      sent = credentialsOf(server, outside)?.tokens.access_token;
      return sent;
    },
    async onUnauthorized() {
      const refused = sent;
      if (!credentialsOf(server, outside)) throw new SignInNeeded(server);
      // A refresh token may work only once, and other processes share it.
      const { lockFile } = await import('../../../host/file-lock.ts');
      const release = await lockFile(`${credentialsPath(server, outside)}.lock`, AbortSignal.timeout(LOCK_WAIT_MS));
      await refresh(server, address, outside, refused).finally(release);
    },
  };
}
